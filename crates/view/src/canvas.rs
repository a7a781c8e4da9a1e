//! Writes SVG. Every piece of the user's text passes through [`escape`] here.

use alnico_formats::xml::escape;
use itertools::Itertools;
use unicode_width::UnicodeWidthChar;

use crate::layout::{Point, Rect, Size};
use crate::theme::{Outline, Stroke, Tint};

pub const INK: &str = "#1e293b";
pub const FAINT_INK: &str = "#5b6778";
/// Marks what a step changed.
pub const ACCENT: &str = "#e8590c";

pub const TITLE: Font = Font { size: 13.0, is_bold: true };
pub const SMALL: Font = Font { size: 11.0, is_bold: false };

/// These three have the same widths, which [`Font::measure`] estimates.
const FAMILY: &str = "Helvetica, Arial, Liberation Sans, sans-serif";
const MARGIN: f64 = 12.0;

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub is_bold: bool,
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    pub ink: &'static str,
    pub stroke: Stroke,
}

/// SVG elements that lie between the origin and `size`.
#[derive(Clone, Default)]
pub struct Canvas {
    pub size: Size,
    body: String,
}

impl Font {
    pub fn line_height(self) -> f64 {
        self.size + 3.0
    }

    pub fn measure<S: AsRef<str>>(self, lines: &[S]) -> Size {
        let advance = |letter: char| match letter {
            'i' | 'j' | 'l' | 'I' | 'f' | 't' | 'r' | ' ' | '.' | ',' | ':' | '/' | '(' | ')' | '[' | ']' | '-' => 0.32,
            'm' | 'w' | 'M' | 'W' => 0.87,
            'A'..='Z' => 0.7,
            _ if letter.is_ascii() => 0.56,
            _ => 0.62 * letter.width().unwrap_or(0) as f64,
        };
        let widest = lines.iter().map(|line| line.as_ref().chars().map(advance).sum()).fold(0.0, f64::max);
        Size {
            width: widest * self.size * if self.is_bold { 1.08 } else { 1.0 },
            height: lines.len() as f64 * self.line_height(),
        }
    }
}

impl Pen {
    fn attributes(self) -> String {
        let style = match self.stroke {
            Stroke::Solid => r#"stroke-width="1.2""#,
            Stroke::Dashed => r#"stroke-width="1.2" stroke-dasharray="6 4""#,
            Stroke::Dotted => r#"stroke-width="1.4" stroke-dasharray="1.5 3.5""#,
            Stroke::Bold => r#"stroke-width="2.6""#,
        };
        format!(r#"stroke="{}" {style}"#, self.ink)
    }
}

impl Canvas {
    pub fn new(size: Size) -> Canvas {
        Canvas { size, body: String::new() }
    }

    /// Draws a group that a script can find by `class` and `name`, and that shows its name under the pointer.
    pub fn group(&mut self, class: &str, name: &str, draw: impl FnOnce(&mut Canvas)) {
        let opacity = if class.ends_with("gone") { r#" opacity="0.3""# } else { "" };
        self.body += &format!(r#"<g class="{class}" data-name="{0}"{opacity}><title>{0}</title>"#, escape(name));
        draw(self);
        self.body += "</g>\n";
    }

    pub fn paste(&mut self, other: &Canvas, corner: Point) {
        self.body += &format!("<g transform=\"translate({corner})\">\n{}</g>\n", other.body);
    }

    pub fn shape(&mut self, rect: Rect, outline: Outline, fill: &str, pen: Pen) {
        let (Point { x, y }, half) = (rect.centre, rect.size.middle());
        let geometry = match outline {
            Outline::Box => {
                let (corner, Size { width, height }) = (rect.corner(), rect.size);
                format!(
                    r#"rect x="{:.1}" y="{:.1}" width="{width:.1}" height="{height:.1}" rx="7""#,
                    corner.x, corner.y
                )
            }
            Outline::Ellipse => format!(r#"ellipse cx="{x:.1}" cy="{y:.1}" rx="{:.1}" ry="{:.1}""#, half.x, half.y),
            Outline::Polygon(corners) => {
                let points =
                    corners.iter().map(|(across, down)| Point { x: x + across * half.x, y: y + down * half.y });
                format!(r#"polygon points="{}""#, points.format(" "))
            }
        };
        self.body += &format!(r#"<{geometry} fill="{fill}" {}/>"#, pen.attributes());
    }

    /// One line, whose middle is `at`, or whose left end is unless `is_centred`.
    pub fn text(&mut self, text: &str, at: Point, is_centred: bool, font: Font, ink: &str) {
        let anchor = if is_centred { r#" text-anchor="middle""# } else { "" };
        let weight = if font.is_bold { r#" font-weight="bold""# } else { "" };
        let (x, y, size) = (at.x, at.y + font.size * 0.35, font.size);
        self.body += &format!(
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" fill="{ink}"{anchor}{weight}>{}</text>"#,
            escape(text)
        );
    }

    /// Lines with their inks, centred on `centre` and on a backing that hides what runs beneath.
    pub fn label(&mut self, lines: &[(String, &str)], centre: Point) {
        let size = SMALL.measure(&lines.iter().map(|(text, _)| text).collect_vec());
        if size.width > 0.0 {
            self.shape(
                Rect { centre, size: size.grown(4.0, 0.0) },
                Outline::Box,
                "#ffffffe6",
                Pen { ink: "none", stroke: Stroke::Solid },
            );
        }
        for (row, (text, ink)) in lines.iter().enumerate() {
            let y = centre.y - size.height / 2.0 + (row as f64 + 0.5) * SMALL.line_height();
            self.text(text, Point { x: centre.x, y }, true, SMALL, ink);
        }
    }

    /// A B-spline along `points`, with a head at its end and perhaps at its start.
    pub fn arrow(&mut self, points: &[Point], is_two_way: bool, pen: Pen) {
        let mut points = points.to_vec();
        for has_head in [true, is_two_way] {
            if let ([.., before, tip], true) = (&mut points[..], has_head) {
                let way = *tip - *before;
                let along = way * (1.0 / way.x.hypot(way.y).max(f64::EPSILON));
                let (base, across) = (*tip - along * 8.0, Point { x: -along.y, y: along.x } * 3.6);
                self.body +=
                    &format!(r#"<polygon points="{tip} {} {}" fill="{}"/>"#, base + across, base - across, pen.ink);
                *tip = *tip - along * 6.0;
            }
            points.reverse();
        }
        let (Some(&first), Some(&last)) = (points.first(), points.last()) else { return };
        let mut path = format!("M{first}");
        for (a, b, c) in [first].into_iter().chain(points).chain([last, last]).tuple_windows() {
            let third = 1.0 / 3.0;
            path +=
                &format!("C{} {} {}", (a * 2.0 + b) * third, (a + b * 2.0) * third, (a + b * 4.0 + c) * (third / 2.0));
        }
        self.body += &format!(r#"<path d="{path}" fill="none" {}/>"#, pen.attributes());
    }

    pub fn dot(&mut self, centre: Point, tint: Tint) {
        let size = Size { width: 7.0, height: 7.0 };
        self.shape(Rect { centre, size }, Outline::Ellipse, tint.ink, Pen { ink: tint.ink, stroke: Stroke::Solid });
    }

    /// A whole `<svg>` element.
    pub fn finish(&self) -> String {
        let Size { width, height } = self.size.grown(2.0 * MARGIN, 2.0 * MARGIN);
        let frame = format!(r#"width="{width:.0}" height="{height:.0}""#);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"-{MARGIN} -{MARGIN} {width:.0} {height:.0}\" {frame} \
             font-family=\"{FAMILY}\">\n<rect x=\"-{MARGIN}\" y=\"-{MARGIN}\" {frame} fill=\"#fff\"/>\n{}</svg>\n",
            self.body
        )
    }
}
