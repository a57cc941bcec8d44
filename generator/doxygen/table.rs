//! Reads the rows and cells of an HTML, DITA or Markdown table.

use super::clean::push_words;
use super::command::Tag;
use super::text::split_line;

pub type Rows = Vec<Vec<String>>;

/// Every row is padded to the widest one, so this limits the output's size. The text of further
/// cells is appended to the last cell.
const MAX_COLUMNS: usize = 32;

/// Reads an HTML or DITA table, starting just after `<table>`. Also returns the text after it.
pub fn html(mut rest: &str) -> (Rows, &str) {
    let mut rows = Rows::new();
    // For each column, the first row that is not covered by a `rowspan` from above.
    let mut free_from = [0; MAX_COLUMNS];
    loop {
        let (text, tag) = next_table_tag(rest);
        if let Some(cell) = rows.last_mut().and_then(|row| row.last_mut()) {
            push_words(cell, text);
        }
        let Some(tag) = tag else { return (rows, "") };
        rest = tag.after;
        if tag.closes && tag.is(&["table"]) {
            return (rows, rest);
        }
        let opens_cell = !tag.closes && tag.is(&["td", "th", "entry"]);
        if (!tag.closes && tag.is(&["tr", "row"])) || (opens_cell && rows.is_empty()) {
            rows.push(Vec::new());
        }
        let number = rows.len();
        if let (true, Some(row)) = (opens_cell, rows.last_mut()) {
            while free_from.get(row.len()).is_some_and(|&free| free > number) {
                row.push(String::new());
            }
            if let Some(free) = free_from.get_mut(row.len()) {
                let span = tag.attribute("rowspan").and_then(|span| span.parse().ok());
                *free = number.saturating_add(span.unwrap_or(1));
                row.push(String::new());
            }
        }
    }
}

fn next_table_tag(text: &str) -> (&str, Option<Tag<'_>>) {
    const NAMES: &[&str] =
        &["table", "tr", "td", "th", "thead", "tbody", "row", "entry", "tgroup", "colspec"];
    memchr::memchr_iter(b'<', text.as_bytes())
        .find_map(|at| Some((&text[..at], Some(Tag::parse(&text[at..]).filter(|t| t.is(NAMES))?))))
        .unwrap_or((text, None))
}

/// Reads a Markdown table, if `line` is its header row and `below` starts with the `---` row.
pub fn markdown<'a>(line: &str, below: &'a str) -> Option<(Rows, &'a str)> {
    memchr::memchr(b'|', line.as_bytes())?;
    let (ruler, mut rest) = below.split_once('\n')?;
    if !ruler.contains("---") || !ruler.bytes().all(|byte| b"-+|: ".contains(&byte)) {
        return None;
    }
    let mut rows = vec![cells(line)];
    loop {
        let (line, after) = split_line(rest);
        if !line.contains('|') {
            return Some((rows, rest));
        }
        rows.push(cells(line));
        rest = after;
    }
}

fn cells(line: &str) -> Vec<String> {
    let line = line.trim_ascii();
    let line = line.strip_prefix('|').unwrap_or(line);
    let cells = line.strip_suffix('|').unwrap_or(line).splitn(MAX_COLUMNS, '|');
    cells.map(|cell| cell.split_ascii_whitespace().collect::<Vec<_>>().join(" ")).collect()
}
