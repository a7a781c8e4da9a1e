//! The comments that document paragraphs.

/// The last run of comments in `gap`, the text between two tokens, without the markers.
///
/// A comment on the line of the earlier token belongs to that token, unless `is_first` says that there is none.
pub fn comment_before(gap: &str, is_first: bool) -> Option<String> {
    let mut lines: Vec<&str> = Vec::new();
    let mut rest = gap;
    let mut is_on_own_line = is_first;
    loop {
        let comment = rest.trim_start();
        let breaks = lines_of(&rest[..rest.len() - comment.len()]).count() - 1;
        is_on_own_line |= breaks > 0;
        let Some((marker, body)) = comment.split_at_checked(2) else { break };
        if breaks > 1 {
            lines.clear();
        }
        let is_block = marker == "/*";
        let length = if is_block { body.find("*/") } else { body.find(['\n', '\r']) }.unwrap_or(body.len());
        if is_on_own_line {
            let decoration: &[char] = if is_block { &['*'] } else { &['/', '-'] };
            lines.extend(lines_of(&body[..length]).map(|line| line.trim().trim_start_matches(decoration).trim()));
        }
        rest = body[length..].strip_prefix("*/").unwrap_or(&body[length..]);
    }
    let comment = lines.join("\n");
    Some(comment.trim().to_owned()).filter(|comment| !comment.is_empty())
}

fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.split("\r\n").flat_map(|line| line.split(['\n', '\r']))
}
