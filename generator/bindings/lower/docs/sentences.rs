//! Writes the short sentences that documentation is assembled from.

use crate::bindings::lower::RustFunction;
use crate::doxygen;
use crate::model::{Enum, Item, PerTarget};
use crate::project::annotations::Annotations;

/// The function's summary from the annotations, or else the name of its documentation group, as
/// Markdown.
pub fn summary(annotations: &Annotations, name: &str, function: &RustFunction) -> Option<String> {
    let own = annotations.summaries.get(name).cloned();
    let own = own.or_else(|| Some(format!("{}.", annotations.groups.of(name)?)));
    let text = own.or_else(|| Some(format!("In the group {}.", function.group.as_ref()?)))?;
    Some(doxygen::escape(&text))
}

/// The facts that a type's Rust definition does not show: its C tag, its size, and `used_by`, the
/// sentence that names its users.
pub fn type_facts(variants: &PerTarget<Item>, used_by: Option<String>) -> Option<String> {
    let facts = match variants.first()? {
        Item::Enum(Enum { tag: Some(tag), .. }) => format!("C's `enum {tag}`."),
        Item::Enum(Enum { enumerators, .. }) => {
            return used_by
                .or_else(|| Some(format!("Constants such as `{}`.", enumerators.first()?.name)));
        }
        Item::Handle { tag } => format!("A handle: C's `struct {tag} *`."),
        Item::Opaque { tag } => format!("C's `struct {tag}`, which only the library defines."),
        Item::Record(record) => {
            let keyword = record.kind.keyword();
            let same_size =
                |item: &Item| matches!(item, Item::Record(other) if other.size == record.size);
            let size = match record.size {
                _ if !variants.values().all(same_size) => {
                    "whose size depends on the platform".into()
                }
                1 => "of 1 byte".into(),
                size => format!("of {size} bytes"),
            };
            match &record.tag {
                Some(tag) => format!("C's `{keyword} {tag}`, {size}."),
                None => format!("A {keyword} {size}."),
            }
        }
        _ => return None,
    };
    Some(joined([Some(facts), used_by], " "))
}

/// Joins the parts that are present and not empty.
pub fn joined(parts: impl IntoIterator<Item = Option<String>>, between: &str) -> String {
    Vec::from_iter(parts.into_iter().flatten().filter(|part| !part.is_empty())).join(between)
}
