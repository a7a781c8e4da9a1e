//! Alloy's `.thm` files.

use roxmltree::{Document, Node};

/// How to draw signatures, sets and relations, and which signatures to project over. The default leaves all to alnico.
#[derive(Clone, Debug, Default)]
pub struct Theme {
    pub(crate) projected: Vec<String>,
    pub(crate) default_node: Look,
    pub(crate) default_edge: Look,
    types: Vec<(String, Look)>,
    sets: Vec<Entry>,
    relations: Vec<Entry>,
}

/// A set or a relation. Several may share a name.
#[derive(Clone, Debug)]
struct Entry {
    name: String,
    /// The type of its first column, if the theme gives one.
    first: Option<String>,
    look: Look,
}

#[derive(Debug, thiserror::Error)]
pub enum ThemeError {
    #[error("it is not XML: {0}")]
    NotXml(#[from] roxmltree::Error),
    #[error("it is not an Alloy theme: it has no <view> inside <alloy>")]
    NoView,
}

/// What a theme says of one thing. `None` is inherited.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Look {
    pub label: Option<String>,
    pub tint: Option<Tint>,
    pub shape: Option<Shape>,
    pub stroke: Option<Stroke>,
    pub is_visible: Option<bool>,
    pub hides_unconnected: Option<bool>,
    pub numbers_atoms: Option<bool>,
    /// For a set: whether its members carry its name.
    pub shows_label: Option<bool>,
    /// For a relation: whether it is written inside nodes.
    pub is_attribute: Option<bool>,
    pub is_laid_out_backwards: Option<bool>,
    pub influences_layout: Option<bool>,
    pub merges: Option<bool>,
    pub weight: Option<u8>,
}

/// A pale colour to fill with, and a dark one of the same hue for lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tint {
    pub fill: &'static str,
    pub ink: &'static str,
}

/// Alloy's shapes, under their Graphviz names.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shape(usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stroke {
    #[default]
    Solid,
    Dashed,
    Dotted,
    Bold,
}

/// How a shape is drawn in the square from (-1, -1) to (1, 1).
#[derive(Clone, Copy)]
pub(crate) enum Outline {
    Box,
    Ellipse,
    Polygon(&'static [(f64, f64)]),
}

const OCTAGON: Outline =
    Outline::Polygon(&[(-0.7, -1.), (0.7, -1.), (1., -0.4), (1., 0.4), (0.7, 1.), (-0.7, 1.), (-1., 0.4), (-1., -0.4)]);
const DIAMOND: Outline = Outline::Polygon(&[(0., -1.), (1., 0.), (0., 1.), (-1., 0.)]);

/// The name in a theme, the name in Graphviz, the outline, and how much larger than its text it must be.
const SHAPES: &[(&str, &str, Outline, f64)] = &[
    ("Box", "box", Outline::Box, 1.0),
    ("Lined Square", "Msquare", Outline::Box, 1.1),
    ("Ellipse", "ellipse", Outline::Ellipse, 1.25),
    ("Circle", "circle", Outline::Ellipse, 1.3),
    ("Lined Circle", "Mcircle", Outline::Ellipse, 1.3),
    ("Dbl Circle", "doublecircle", Outline::Ellipse, 1.3),
    ("Egg", "egg", Outline::Ellipse, 1.25),
    ("Diamond", "diamond", DIAMOND, 1.6),
    ("Lined Diamond", "Mdiamond", DIAMOND, 1.6),
    ("Triangle", "triangle", Outline::Polygon(&[(0., -1.), (1., 0.7), (-1., 0.7)]), 1.7),
    ("Inv Triangle", "invtriangle", Outline::Polygon(&[(0., 1.), (1., -0.7), (-1., -0.7)]), 1.7),
    ("Trapezoid", "trapezium", Outline::Polygon(&[(-0.75, -1.), (0.75, -1.), (1., 1.), (-1., 1.)]), 1.2),
    ("Inv Trapezoid", "invtrapezium", Outline::Polygon(&[(-1., -1.), (1., -1.), (0.75, 1.), (-0.75, 1.)]), 1.2),
    ("Parallelogram", "parallelogram", Outline::Polygon(&[(-0.75, -1.), (1., -1.), (0.75, 1.), (-1., 1.)]), 1.2),
    ("House", "house", Outline::Polygon(&[(0., -1.), (1., -0.5), (1., 1.), (-1., 1.), (-1., -0.5)]), 1.25),
    ("Inv House", "invhouse", Outline::Polygon(&[(0., 1.), (1., 0.5), (1., -1.), (-1., -1.), (-1., 0.5)]), 1.25),
    (
        "Hexagon",
        "hexagon",
        Outline::Polygon(&[(-0.75, -1.), (0.75, -1.), (1., 0.), (0.75, 1.), (-0.75, 1.), (-1., 0.)]),
        1.2,
    ),
    ("Octagon", "octagon", OCTAGON, 1.15),
    ("Dbl Octagon", "doubleoctagon", OCTAGON, 1.15),
    ("Tpl Octagon", "tripleoctagon", OCTAGON, 1.15),
];

/// For signatures and relations in turn, then the names that themes use.
const TINTS: &[(&str, Tint)] = &[
    ("Blue", Tint { fill: "#dbeafe", ink: "#1d5fbf" }),
    ("Yellow", Tint { fill: "#fef0c2", ink: "#a86400" }),
    ("Green", Tint { fill: "#d5f3dd", ink: "#17753a" }),
    ("", Tint { fill: "#ebe0fb", ink: "#7339c4" }),
    ("Red", Tint { fill: "#fddcdc", ink: "#bd2c2c" }),
    ("", Tint { fill: "#d0f1f3", ink: "#0b7480" }),
    ("", Tint { fill: "#fbdff0", ink: "#ad2a7a" }),
    ("", Tint { fill: "#e9efc8", ink: "#5f6f0e" }),
    ("Gray", Tint::PLAIN),
    ("White", Tint { fill: "#ffffff", ink: "#64748b" }),
    ("Black", Tint { fill: "#cbd2dc", ink: "#111827" }),
];
const AUTOMATIC_TINTS: usize = 8;

impl Tint {
    pub const PLAIN: Tint = Tint { fill: "#eef1f5", ink: "#64748b" };

    pub fn automatic(index: usize) -> Tint {
        TINTS[index % AUTOMATIC_TINTS].1
    }
}

impl Shape {
    pub fn in_graphviz(self) -> &'static str {
        SHAPES[self.0].1
    }

    pub fn outline(self) -> Outline {
        SHAPES[self.0].2
    }

    pub fn growth(self) -> f64 {
        SHAPES[self.0].3
    }
}

impl Theme {
    /// Reads the text of a `.thm` file. What does not bear on alnico's pictures is skipped.
    pub fn parse(text: &str) -> Result<Theme, ThemeError> {
        let document = Document::parse(text)?;
        let view =
            document.root_element().children().find(|node| node.has_tag_name("view")).ok_or(ThemeError::NoView)?;
        let unqualified = |name: &str| name.trim_start_matches("this/").to_owned();
        let name = |node: Node| unqualified(node.attribute("name").unwrap_or_default());
        let mut theme = Theme::default();
        for group in view.children().filter(Node::is_element) {
            match group.tag_name().name() {
                "defaultnode" => theme.default_node = Look::of(group),
                "defaultedge" => theme.default_edge = Look::of(group),
                _ => {}
            }
            for member in group.children().filter(Node::is_element) {
                let look = Look::of(group);
                match (group.tag_name().name(), member.tag_name().name()) {
                    ("projection", "type") => theme.projected.push(name(member)),
                    ("node", "type") => theme.types.push((name(member), look)),
                    ("node", "set") => {
                        let first = member.attribute("type").map(unqualified);
                        theme.sets.push(Entry { name: name(member), first, look });
                    }
                    ("edge", "relation") => {
                        let first = member.first_element_child().map(name);
                        theme.relations.push(Entry { name: name(member), first, look });
                    }
                    _ => {}
                }
            }
        }
        Ok(theme)
    }

    pub(crate) fn of_type(&self, name: &str) -> Option<&Look> {
        self.types.iter().find(|(other, _)| other == name).map(|(_, look)| look)
    }

    /// `types` are the signatures of a member, the most specific first.
    pub(crate) fn of_set(&self, name: &str, types: &[String]) -> Option<&Look> {
        find(&self.sets, name, types)
    }

    /// `types` are the signatures that the relation may start at, the best first. With none, the name is enough.
    pub(crate) fn of_relation(&self, name: &str, types: &[String]) -> Option<&Look> {
        find(&self.relations, name, types)
    }
}

fn find<'a>(entries: &'a [Entry], name: &str, types: &[String]) -> Option<&'a Look> {
    let named = || entries.iter().filter(|entry| is_same_name(&entry.name, name));
    let typed = types.iter().find_map(|ty| named().find(|entry| entry.first.as_ref() == Some(ty)));
    let entry = typed.or_else(|| named().find(|entry| types.is_empty() || entry.first.is_none()));
    entry.map(|entry| &entry.look)
}

/// Alloy writes a function as `$f` or as `$this/f`.
fn is_same_name(in_theme: &str, name: &str) -> bool {
    in_theme.replacen("this/", "", 1) == name
}

impl Look {
    fn of(node: Node) -> Look {
        let flag = |key| node.attribute(key).filter(|&value| value != "inherit").map(|value| value == "yes");
        let named = |key, name: &str| {
            node.attribute(key).is_some_and(|value| !name.is_empty() && value.eq_ignore_ascii_case(name))
        };
        let strokes =
            [("Solid", Stroke::Solid), ("Dashed", Stroke::Dashed), ("Dotted", Stroke::Dotted), ("Bold", Stroke::Bold)];
        Look {
            label: node.attribute("label").map(str::to_owned),
            tint: TINTS.iter().find(|(name, _)| named("color", name)).map(|&(_, tint)| tint),
            shape: SHAPES.iter().position(|(name, ..)| named("shape", name)).map(Shape),
            stroke: strokes.into_iter().find(|(name, _)| named("style", name)).map(|(_, stroke)| stroke),
            is_visible: flag("visible"),
            hides_unconnected: flag("hideunconnected"),
            numbers_atoms: flag("numberatoms"),
            shows_label: flag("showlabel"),
            is_attribute: flag("attribute"),
            is_laid_out_backwards: flag("layout"),
            influences_layout: flag("constraint"),
            merges: flag("merge"),
            weight: node.attribute("weight").and_then(|weight| weight.parse().ok()),
        }
    }

    /// With its gaps filled from `outer`. A label is not inherited.
    pub fn within(self, outer: &Look) -> Look {
        Look {
            label: self.label,
            tint: self.tint.or(outer.tint),
            shape: self.shape.or(outer.shape),
            stroke: self.stroke.or(outer.stroke),
            is_visible: self.is_visible.or(outer.is_visible),
            hides_unconnected: self.hides_unconnected.or(outer.hides_unconnected),
            numbers_atoms: self.numbers_atoms.or(outer.numbers_atoms),
            shows_label: self.shows_label.or(outer.shows_label),
            is_attribute: self.is_attribute.or(outer.is_attribute),
            is_laid_out_backwards: self.is_laid_out_backwards.or(outer.is_laid_out_backwards),
            influences_layout: self.influences_layout.or(outer.influences_layout),
            merges: self.merges.or(outer.merges),
            weight: self.weight.or(outer.weight),
        }
    }
}
