//! A comparison as one page that needs no other file, and no script.

use html_escape::encode_text as text;
use itertools::Itertools;
use plotters::style::RGBColor;

use crate::charts::{Legend, MEASURES};
use crate::error::Error;
use crate::results::{Report, Row, versions};
use crate::tables::{HEADER, NUMBERS, lines};

const STYLE: &str = include_str!("report.css");

/// The tables of all the cases, with charts of their times and sizes.
pub fn page(report: &Report) -> Result<String, Error> {
    let legend = Legend(versions(&report.rows));
    let link = |(at, rows): (usize, &[Row])| {
        format!("<a href=\"#case-{at}\"{}>{}</a>", class(rows.iter().any(Row::disagrees)), text(&rows[0].case))
    };
    let sections: String = report.cases().enumerate().map(|(at, rows)| section(at, rows, &legend)).try_collect()?;
    let omitted = report.omissions.iter().map(|it| {
        format!("<li{}>{}, {}: {}</li>\n", class(it.is_error), text(&it.case), text(&it.version), text(&it.reason))
    });
    let omitted = match report.omissions.is_empty() {
        true => String::new(),
        false => format!("<h2>Left out</h2>\n<ul>\n{}</ul>\n", omitted.format("")),
    };
    Ok(format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n\
         <title>alnico: comparison of notations</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <h1>Comparison of notations</h1>\n<p{}>{}</p>\n\
         <p class=\"method\">{} Charts have a log scale, and a hollow dot is a cell that was cut short.</p>\n\
         <nav>{}</nav>\n{sections}{omitted}</body>\n</html>\n",
        class(report.rows.iter().any(Row::disagrees)),
        text(&report.summary()),
        text(&report.method),
        report.cases().enumerate().map(link).join("\n"),
    ))
}

fn section(at: usize, rows: &[Row], legend: &Legend) -> Result<String, Error> {
    let key = versions(rows).into_iter().map(|version| {
        let RGBColor(red, green, blue) = legend.colour(version);
        format!("<span><i style=\"background: rgb({red}, {green}, {blue})\"></i>{}</span>", text(version))
    });
    Ok(format!(
        "<section id=\"case-{at}\">\n<h2>{}</h2>\n<p class=\"legend\">{}</p>\n<div class=\"charts\">\n{}</div>\n{}</section>\n",
        text(&rows[0].case),
        key.format("\n"),
        charts(rows, legend)?,
        table(rows),
    ))
}

/// Curves over whichever of the scope and the length has more values, or dots if neither has several.
fn charts(rows: &[Row], legend: &Legend) -> Result<String, Error> {
    let scopes = rows.iter().map(|row| row.size.scope).unique().count();
    let lengths = rows.iter().map(|row| row.size.steps).unique().count();
    if scopes == 1 && lengths == 1 {
        return MEASURES.into_iter().map(|measure| legend.dots(rows, measure)).try_collect();
    }
    let axis = if scopes >= lengths { "scope" } else { "steps" };
    let place = |row: &Row| match axis {
        "scope" => (row.size.scope, row.size.steps),
        _ => (row.size.steps, row.size.scope),
    };
    let mut figures = String::new();
    for property in rows.chunk_by(|a, b| a.property == b.property) {
        for fixed in property.iter().map(|row| place(row).1).unique() {
            let along = property.iter().filter(|row| place(row).1 == fixed);
            let along = along.filter_map(|row| Some((place(row).0?, row))).collect_vec();
            let pair: String = MEASURES.into_iter().map(|it| legend.curves(&along, axis, it)).try_collect()?;
            let (name, size) = (
                text(&property[0].property),
                fixed
                    .map(|it| if axis == "scope" { format!(", {it} steps") } else { format!(", scope {it}") })
                    .unwrap_or_default(),
            );
            figures += &format!("<figure>\n<figcaption>{name}{size}</figcaption>\n{pair}</figure>\n");
        }
    }
    Ok(figures)
}

fn table(rows: &[Row]) -> String {
    let line = |tag: &str, texts: &mut dyn Iterator<Item = String>| {
        let cell = |(at, content): (usize, String)| {
            let class = if NUMBERS.contains(&at) { " class=\"number\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", text(&content))
        };
        format!("<tr>{}</tr>\n", texts.enumerate().map(cell).format(""))
    };
    let body = |row: &Row| {
        let lines = lines(row).map(|texts| line("td", &mut texts.into_iter()));
        format!("<tbody{}>\n{}</tbody>\n", class(row.disagrees()), lines.format(""))
    };
    let header = line("th", &mut HEADER.map(str::to_owned).into_iter());
    format!(
        "<div class=\"table\"><table>\n<thead>{header}</thead>\n{}</table></div>\n",
        rows.iter().map(body).format("")
    )
}

fn class(is_bad: bool) -> &'static str {
    if is_bad { " class=\"bad\"" } else { "" }
}
