import edu.mit.csail.sdg.alloy4.A4Reporter;
import edu.mit.csail.sdg.parser.CompModule;
import edu.mit.csail.sdg.parser.CompUtil;
import edu.mit.csail.sdg.translator.A4Options;
import edu.mit.csail.sdg.translator.TranslateAlloyToKodkod;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Scanner;
import kodkod.engine.satlab.SATFactory;

/** Times Alloy on lines of FILE, INDEX and SOLVER. Parsing is outside the clock. */
public final class Peer {
    static final List<String> SOLVERS = List.of("glucose", "minisat");
    static final long WARM_UP_NANOS = 8_000_000_000L;
    /** Touches the static, integer and temporal parts of the translator. */
    static final List<String> WARM_UP_MODELS = List.of(
            """
            open util/ordering[Node]
            sig Node { link: set Node, weight: Int }
            check { (all n: Node | n.link in n.nexts) implies no iden & ^link and (sum n: Node | n.weight) = 2 } for 6
            """,
            """
            sig Node { link: lone Node }
            var sig Held in Node {}
            fact { one Held and always (Held' = Held.link or Held' = Held) }
            check { always all n: Held | lone Held and once n in Held } for 3 but 5 steps
            """);

    record Timing(boolean found, double millis) {}

    public static void main(String[] arguments) throws Exception {
        Path scratch = Path.of(System.getProperty("java.library.path"));
        unpackSolvers(scratch);
        warmUp(scratch.resolve("warm.als"));
        reply("ready");
        for (Scanner requests = new Scanner(System.in); requests.hasNextLine(); ) {
            String[] request = requests.nextLine().split("\t");
            try {
                CompModule model = parse(request[0]);
                forgetPeakMemory();
                Timing timing = solve(model, Integer.parseInt(request[1]), request[2]);
                reply((timing.found ? "sat " : "unsat ") + timing.millis);
            } catch (Throwable failure) {
                reply("failed: " + failure.toString().replace('\n', ' '));
            }
        }
    }

    static CompModule parse(String file) {
        return CompUtil.parseEverything_fromFile(A4Reporter.NOP, null, file);
    }

    static Timing solve(CompModule model, int index, String solver) {
        A4Options options = new A4Options();
        options.solver = SATFactory.find(solver).orElseThrow();
        long start = System.nanoTime();
        boolean found = TranslateAlloyToKodkod.execute_commandFromBook(
                A4Reporter.NOP, model.getAllReachableSigs(), model.getAllCommands().get(index), options).satisfiable();
        return new Timing(found, (System.nanoTime() - start) / 1e6);
    }

    static void warmUp(Path file) throws IOException {
        for (long end = System.nanoTime() + WARM_UP_NANOS; System.nanoTime() < end; ) {
            for (String text : WARM_UP_MODELS) {
                CompModule model = parse(Files.writeString(file, text).toString());
                SOLVERS.forEach(solver -> solve(model, 0, solver));
            }
        }
    }

    static void unpackSolvers(Path folder) throws IOException {
        for (String solver : SOLVERS) {
            String name = System.mapLibraryName(solver);
            try (InputStream library = ClassLoader.getSystemResourceAsStream("native/linux/amd64/" + name)) {
                if (library != null) Files.copy(library, folder.resolve(name), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    /** Hands the heap of earlier commands back, then resets Linux's high-water mark. */
    static void forgetPeakMemory() throws IOException, InterruptedException {
        System.gc();
        // The collector returns memory in the background.
        Thread.sleep(150);
        Path mark = Path.of("/proc/self/clear_refs");
        if (Files.isWritable(mark)) Files.writeString(mark, "5");
    }

    static void reply(String line) {
        System.out.println("peer> " + line);
        System.out.flush();
    }
}
