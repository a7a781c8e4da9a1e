//! The patterns of `-c`, which are those of Alloy's command line.

use regex_lite::Regex;

/// Whether all of `name` matches. The pattern may hold `*`, `?`, `[a-c]`, `{a,b}` and `a|b`.
///
/// One whose brackets do not pair up matches only itself.
pub fn matches(pattern: &str, name: &str) -> bool {
    pattern == name || Regex::new(&as_regex(pattern)).is_ok_and(|regex| regex.is_match(name))
}

fn as_regex(pattern: &str) -> String {
    let mut regex = String::new();
    let mut open_braces = 0;
    let mut is_in_class = false;
    for letter in pattern.chars() {
        match letter {
            '[' | ']' => {
                is_in_class = letter == '[';
                regex.push(letter);
            }
            '-' | '^' if is_in_class => regex.push(letter),
            '*' if !is_in_class => regex.push_str(".*"),
            '?' if !is_in_class => regex.push('.'),
            '{' | '(' => {
                open_braces += 1;
                regex.push('(');
            }
            '}' | ')' if open_braces > 0 => {
                open_braces -= 1;
                regex.push(')');
            }
            ',' if open_braces > 0 => regex.push('|'),
            '|' => regex.push('|'),
            _ => regex.push_str(&regex_lite::escape(&letter.to_string())),
        }
    }
    format!("^({regex})$")
}
