// What the server sends. `scene.rs` and `workspace.rs` write these shapes.

interface Place {
  file: number;
  start: number;
  end: number;
  line: number;
}
interface SourceFile {
  id: number;
  path: string;
  text: string;
}
interface Remark {
  text: string;
  place: Place | null;
}

interface Call extends Remark {
  name: string;
}
interface Stop {
  moment: number;
  stack: Call[];
}
interface Choice {
  name: string;
  isInput: boolean;
}
interface Moment {
  remark: string | null;
  chart: string | null;
  choices: Choice[];
}
interface Frame {
  moment: number;
  projection: string[];
  svg: string | null;
}
interface Row {
  name: string;
  isVariable: boolean;
  values: (string[][] | null)[];
}

interface Scene {
  stops: Stop[];
  loopTo: number | null;
  moments: Moment[];
  frames: Frame[];
  rows: Row[];
  signatures: string[];
  projected: { name: string; atoms: string[] }[];
  violated: (Remark & { moment: number }) | null;
}

interface Model {
  version: number;
  files: SourceFile[];
  commands: string[];
  diagnostics: (Remark & { isError: boolean })[];
}

interface Shown {
  serial: number;
  scene: Scene | null;
  number: number | null;
  focus: number | null;
  canGoBack: boolean;
}
interface Solved extends Shown {
  words: string;
  mood: string;
  isUnsat: boolean;
}
interface Reading {
  text: string;
  isError: boolean;
}

type Way =
  | { move: "next" | "configuration" | "initial" | "back" }
  | { move: "fork"; position: number }
  | { move: "choose"; position: number; choice: number };

/** For each question, what it takes and what it gives. */
interface Questions {
  status: [object, { version: number; states: number }];
  model: [object, Model];
  solve: [{ version: number; command: number }, Solved];
  cancel: [object, null];
  remarks: [
    { serial: number; core: boolean },
    { notes: Remark[]; core: { isMinimal: boolean; members: Remark[] } | null },
  ];
  explore: [{ serial: number; way: Way }, Shown];
  evaluate: [{ serial: number; texts: string[]; position: number }, Reading[]];
  restyle: [{ serial: number; theme?: string; projected?: string[] }, Scene | null];
}

/** What `-t html` puts in the page. */
interface Saved {
  command: string;
  files: SourceFile[];
  scene: Scene;
}
