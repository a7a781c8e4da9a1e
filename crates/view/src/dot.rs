//! Graphviz's language, with a cluster for each state.

use alnico_analyzer::Listing;
use itertools::Itertools;

use crate::Theme;
use crate::frames::Frames;
use crate::sheet::steps_around;
use crate::theme::{Look, Stroke, Tint};

/// An instance as one `digraph`.
pub fn dot(listing: &Listing, theme: &Theme) -> String {
    let Frames { arrows, frames, .. } = Frames::new(listing, theme);
    let mut lines = vec![format!("digraph {} {{", quoted([listing.instance.problem().heading().to_string()]))];
    lines.extend(["graph", "node", "edge"].map(|kind| format!("  {kind} [fontname=\"Helvetica\", fontsize=12]")));
    for (number, frame) in frames.iter().enumerate() {
        let caption = [frame.caption(listing)].into_iter().chain(steps_around(listing, frame.moment));
        let caption = caption.chain(listing.active_states(frame.moment)).filter(|line| !line.is_empty()).collect_vec();
        lines.push(format!("  subgraph {}{number} {{", if caption.is_empty() { "frame" } else { "cluster" }));
        lines.push(format!("    label={}", quoted(caption)));
        if frame.nodes.is_empty() {
            lines.push(format!("    f{number} [style=invis]"));
        }
        for (atom, node) in &frame.nodes {
            let (label, shape) = (
                quoted([&node.title].into_iter().chain(&node.lines)),
                node.look.shape.unwrap_or_default().in_graphviz(),
            );
            let (Tint { fill, ink }, style) = appearance(&node.look);
            lines.push(format!(
                "    f{number}a{} [label={label}, shape={shape}, style=\"filled,{style}\", fillcolor=\"{fill}\", color=\"{ink}\"]",
                atom.0
            ));
        }
        for (edge, middles) in &frame.edges {
            let (name, look) = (&arrows[edge.arrow].name, &arrows[edge.arrow].look);
            let label =
                quoted([if middles.is_empty() { name.clone() } else { format!("{name} [{}]", middles.join(", ")) }]);
            let (Tint { ink, .. }, style) = appearance(look);
            let is_backwards = look.is_laid_out_backwards == Some(true);
            let (from, to, direction) =
                if is_backwards { (edge.to, edge.from, "back") } else { (edge.from, edge.to, "forward") };
            lines.push(format!(
                "    f{number}a{} -> f{number}a{} [label={label}, style={style}, color=\"{ink}\", fontcolor=\"{ink}\", dir={direction}, constraint={}]",
                from.0,
                to.0,
                look.influences_layout != Some(false)
            ));
        }
        lines.push("  }".to_owned());
    }
    lines.join("\n") + "\n}\n"
}

fn appearance(look: &Look) -> (Tint, &'static str) {
    let style = match look.stroke.unwrap_or_default() {
        Stroke::Solid => "solid",
        Stroke::Dashed => "dashed",
        Stroke::Dotted => "dotted",
        Stroke::Bold => "bold",
    };
    (look.tint.unwrap_or(Tint::PLAIN), style)
}

/// A label of several lines. Graphviz gives a meaning to backslashes and to entities such as `&lt;`.
fn quoted(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let escape = |line: &str| {
        line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, "\u{fffd}")
    };
    format!("\"{}\"", lines.into_iter().map(|line| escape(line.as_ref())).join("\\n"))
}
