//! The first parse. It lists the library's macros, and each function's symbol when the per-thread
//! default stream is enabled.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use clang::{EntityKind, Index};

use super::sources::{FilePosition, OwnedHeaders};
use super::{Job, unit};

#[derive(Default)]
pub struct Survey {
    /// The last definition of each macro, by name.
    pub macros: BTreeMap<String, MacroDefinition>,
    /// Each function's symbol with the per-thread default stream enabled. The key is the
    /// declaration's position, because the function has another name without that setting.
    pub per_thread_symbols: HashMap<FilePosition, String>,
}

pub struct MacroDefinition {
    pub function_like: bool,
    pub body: String,
    pub start: FilePosition,
    pub end: FilePosition,
}

pub fn run(index: &Index, job: &Job, includes: &str, sources: &mut OwnedHeaders) -> Result<Survey> {
    let unit = unit::parse(index, job, includes, unit::ParsePurpose::Survey)?;
    unit::check(&unit, job, u32::MAX)?;
    let has_per_thread = job.library.headers.per_thread_macro.is_some();
    let mut survey = Survey::default();
    for entity in unit.get_entity().get_children() {
        match entity.get_kind() {
            EntityKind::MacroDefinition => {
                if let Some((start, end)) = sources.extent(entity)
                    && let Some(name) = entity.get_name()
                {
                    let text = sources.source(start).code(start.offset..end.offset);
                    let rest = text.strip_prefix(&name).unwrap_or_default();
                    // The source text is checked, because libclang cannot report whether a macro is
                    // function-like once an `#undef` has removed it.
                    let function_like = rest.starts_with('(');
                    survey.macros.insert(
                        name,
                        MacroDefinition { function_like, body: rest.trim().to_owned(), start, end },
                    );
                }
            }
            EntityKind::FunctionDecl if has_per_thread => {
                survey.per_thread_symbols.extend(sources.position(entity).zip(entity.get_name()));
            }
            _ => {}
        }
    }
    Ok(survey)
}
