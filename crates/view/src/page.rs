//! The page, put together from the files in `web/src`.

use alnico_analyzer::{Listing, Spec};
use alnico_formats::xml::escape;
use itertools::Itertools;
use serde_json::json;

use crate::Theme;
use crate::scene::{File, Scene};

const TEMPLATE: &str = include_str!("../web/src/index.html");
const STYLE: &str = include_str!("../web/src/style.css");

/// Each comes after those it imports.
const MODULES: [&str; 10] = [
    include_str!("../web/src/dom.js"),
    include_str!("../web/src/api.js"),
    include_str!("../web/src/position.js"),
    include_str!("../web/src/picture.js"),
    include_str!("../web/src/tables.js"),
    include_str!("../web/src/timeline.js"),
    include_str!("../web/src/source.js"),
    include_str!("../web/src/watches.js"),
    include_str!("../web/src/stage.js"),
    include_str!("../web/src/main.js"),
];

/// An instance as one HTML file that needs nothing else. It holds the model's source text.
pub fn html(listing: &Listing, spec: &Spec, theme: &Theme) -> String {
    let heading = listing.instance.problem().heading();
    let scene = Scene::new(listing, spec.sources(), theme);
    let data = json!({ "command": heading.to_string(), "files": File::all(spec.sources()), "scene": scene });
    // No `<` is left that could end the script element.
    let data = data.to_string().replace('<', "\\u003c");
    let scripts = format!(
        "<script type=\"application/json\" id=\"saved\">{data}</script>\n<script type=\"module\">{}</script>",
        script()
    );
    page(&format!("{heading} - {}", spec.path().display()), &scripts)
}

/// Lines of text as a whole HTML file, for when there is no instance to step through.
pub fn html_notice(text: &str) -> String {
    let lines = text.lines().map(escape).join("\n");
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>No instance to show</title>\n\
         <h1>No instance to show</h1>\n<pre>{lines}</pre>\n</html>\n"
    )
}

/// The page that asks a server for its results, and loads [`script`] from it.
pub fn served(title: &str) -> String {
    page(title, "<script type=\"module\" src=\"page.js\"></script>")
}

/// The modules as one. Their names are all different, and each `import` is one line.
pub fn script() -> String {
    MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import ")).join("\n")
}

fn page(title: &str, scripts: &str) -> String {
    let head = format!("<title>{}</title>\n<style>{STYLE}</style>\n{scripts}", escape(title));
    TEMPLATE.replacen("<!-- head -->", &head, 1)
}
