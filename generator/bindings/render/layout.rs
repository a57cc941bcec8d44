//! Reflows the output of `prettyplease` into fewer lines.
//!
//! `prettyplease` gives each parameter a line, and breaks a macro's arguments between any two tokens.

const WIDTH: usize = 100;
const INDENT: usize = 4;

/// Appends `items` to `text`, with each parameter list and macro call reflowed.
pub fn compact(text: &mut String, items: &str) {
    let mut lines = items.lines();
    while let Some(line) = lines.next() {
        let depth = indent(line);
        if line.contains('"') || line[depth..].starts_with("//") {
            text.extend([line, "\n"]);
            continue;
        }
        let is_list = line.ends_with("!(") || (line.starts_with("pub ") && line.ends_with('('));
        if !is_list {
            text.extend([&close_gaps(line), "\n"]);
            continue;
        }
        let (mut inner, mut end) = (Vec::new(), "");
        for line in lines.by_ref() {
            if indent(line) <= depth {
                end = line;
                break;
            }
            inner.push(line.trim_start());
        }
        list(text, line, &close_gaps(&inner.join(" ")), end);
    }
}

/// Appends `open`, `inner` and `close` to `text`: on one line if they fit, and otherwise with
/// `inner` wrapped between the other two.
pub fn list(text: &mut String, open: &str, inner: &str, close: &str) {
    let joined = [open, inner.trim_end_matches(','), close.trim_start(), "\n"];
    match joined.iter().map(|piece| piece.len()).sum::<usize>() <= WIDTH + 1 {
        true => text.extend(joined),
        false => text.extend([open, &fill(inner, indent(open) + INDENT), "\n", close, "\n"]),
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn close_gaps(code: &str) -> String {
    let gaps = [("& mut", "&mut"), (" : ", ": "), ("( ", "("), (", )", ")"), ("! (", "!(")];
    let (margin, code) = code.split_at(indent(code));
    // Most lines have no extra space, and `contains` is far cheaper than `replace`.
    let close = |code: String, (gap, closed): (&str, &str)| {
        if code.contains(gap) { code.replace(gap, closed) } else { code }
    };
    margin.to_owned() + &gaps.into_iter().chain([(" .", ".")]).fold(code.to_owned(), close)
}

/// Wraps the list after a comma or a semicolon, or before `=>`. The result starts with a line feed.
fn fill(list: &str, depth: usize) -> String {
    let breakable = list.replace(", ", ",\n").replace("; ", ";\n").replace(" => ", "\n=> ");
    let (mut text, mut column) = (String::new(), WIDTH);
    for piece in breakable.lines() {
        if column + 1 + piece.len() > WIDTH {
            text.extend(["\n", &" ".repeat(depth - 1)]);
            column = depth - 1;
        }
        text.extend([" ", piece]);
        column += 1 + piece.len();
    }
    text
}
