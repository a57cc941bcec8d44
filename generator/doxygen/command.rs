//! Recognises the Doxygen command or HTML tag that starts at a `\`, `@` or `<`.

use super::text::{is_word, until, word};

/// A Doxygen command that works on whole blocks. Inline commands are handled in `spans`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockCommand {
    Brief,
    Details,
    Param,
    Return,
    ReturnValue,
    See,
    /// A paragraph that opens with this label.
    Aside(&'static str),
    /// A paragraph with an optional title.
    Par,
    Heading,
    Item,
    /// A code block in this language.
    Code(&'static str),
    /// A block meant for another output format or for the header's authors, which is dropped.
    Hidden,
    /// A command that tells Doxygen where the comment belongs. It is dropped with the rest of its
    /// line.
    Structural,
    /// A command that is dropped, while the text after it is kept.
    Ignored,
}

pub const DEPRECATED: &str = "Deprecated";

impl BlockCommand {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "brief" | "short" => Self::Brief,
            "details" => Self::Details,
            "param" | "tparam" => Self::Param,
            "return" | "returns" | "result" => Self::Return,
            "retval" => Self::ReturnValue,
            "sa" | "see" => Self::See,
            "note" | "notes" | "remark" | "remarks" => Self::Aside("Note"),
            "warning" | "attention" => Self::Aside("Warning"),
            "deprecated" => Self::Aside(DEPRECATED),
            "since" => Self::Aside("Since"),
            "pre" => Self::Aside("Precondition"),
            "post" => Self::Aside("Postcondition"),
            "throw" | "throws" | "exception" => Self::Aside("Throws"),
            "bug" => Self::Aside("Bug"),
            "todo" => Self::Aside("To do"),
            "par" => Self::Par,
            "section" | "subsection" | "subsubsection" | "paragraph" => Self::Heading,
            "li" | "arg" => Self::Item,
            "code" => Self::Code("c"),
            "verbatim" => Self::Code("text"),
            "latexonly" | "manonly" | "rtfonly" | "docbookonly" | "dot" | "internal" => {
                Self::Hidden
            }
            "addtogroup" | "defgroup" | "ingroup" | "weakgroup" | "name" | "file" | "page"
            | "mainpage" | "struct" | "union" | "enum" | "typedef" | "class" | "namespace"
            | "fn" | "def" | "var" | "relates" | "overload" | "cond" | "image" | "author"
            | "copydoc" | "tableofcontents" => Self::Structural,
            "htmlonly" | "endhtmlonly" | "xmlonly" | "endxmlonly" | "endcond" | "endcode"
            | "endverbatim" | "endinternal" | "parblock" | "endparblock" => Self::Ignored,
            _ => return None,
        })
    }
}

/// The command name after the `\` or `@` at index `at`. An `@` in an email address is not a
/// command.
pub fn name_at(text: &str, at: usize) -> Option<&str> {
    let name = word(&text[at + 1..]);
    let in_address =
        text.as_bytes()[at] == b'@' && follows_word(text, at) && !name.starts_with("end");
    (name.starts_with(|c: char| c.is_ascii_alphabetic()) && !in_address).then_some(name)
}

pub fn follows_word(text: &str, at: usize) -> bool {
    at > 0 && is_word(text.as_bytes()[at - 1])
}

/// Whether the command is a custom Doxygen alias that expands to a whole paragraph. The expansion
/// is in the vendor's Doxygen settings, so its text is unknown. Such an alias starts with `note`,
/// or is alone on its line.
pub fn is_paragraph_macro(name: &str, opens_line: bool, after: &str) -> bool {
    let closes_line = || matches!(after.trim_start_matches(' ').bytes().next(), None | Some(b'\n'));
    name.starts_with("note")
        || (opens_line && name.len() > 4 && !name.starts_with("end") && closes_line())
}

/// Splits `text` around `\end<name>` or `@end<name>`.
pub fn until_end<'a>(text: &'a str, name: &str) -> Option<(&'a str, &'a str)> {
    memchr::memchr2_iter(b'\\', b'@', text.as_bytes()).find_map(|at| {
        let after = text[at + 1..].strip_prefix("end")?.strip_prefix(name)?;
        Some((&text[..at], after))
    })
}

pub struct Tag<'a> {
    pub name: &'a str,
    pub closes: bool,
    attributes: &'a str,
    pub after: &'a str,
}

impl<'a> Tag<'a> {
    /// Reads the tag that `text` starts with.
    pub fn parse(text: &'a str) -> Option<Self> {
        let inner = text.strip_prefix('<')?;
        let (closes, inner) = inner.strip_prefix('/').map_or((false, inner), |rest| (true, rest));
        let name = word(inner);
        if name.is_empty() {
            return None;
        }
        let (attributes, after) = until(&inner[name.len()..], ">")?;
        let bare = matches!(attributes.trim_ascii(), "" | "/");
        let plausible = attributes.starts_with([' ', '\n']) && attributes.contains('=');
        let is_tag = bare || (plausible && !attributes.contains('<'));
        is_tag.then_some(Self { name, closes, attributes, after })
    }

    pub fn is(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name.eq_ignore_ascii_case(name))
    }

    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let (_, value) = self.attributes.split_once(name)?;
        let value = value.strip_prefix('=')?.trim_start_matches(['"', '\'']);
        value.split(['"', '\'', ' ', '\n']).next()
    }
}
