//! Finds the host code, which NVRTC must not be shown.
//!
//! NVRTC is run with `-default-device`, so it compiles a function without a qualifier as device
//! code. Such a function is kept if device code refers to it, and is removed otherwise.

use std::collections::HashSet;

use clang::{Entity, EntityKind};

use super::cursors::{self, At, Span, words};
use super::faults::Fault;
use super::files::Files;
use crate::kernels::model::blanked;

struct Declaration {
    span: Span,
    /// The names by which other code could refer to the declaration.
    names: Vec<String>,
    /// Whether this is a method declared inside its class, which can be removed while the class
    /// stays.
    is_member: bool,
    side: Side,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Device,
    /// Host code, unless device code refers to it.
    Unsure,
    Host,
}

/// The ranges of host code, sorted and without overlaps.
pub fn find(
    declarations: &[(Entity, Span)],
    on_device: &[Span],
    faults: &[Fault],
    files: &Files,
) -> Vec<Span> {
    let is_main =
        |it: &Entity| cursors::is_function(*it) && it.get_name().as_deref() == Some("main");
    // If the source has no host header and no `main`, an error outside a function is a real
    // mistake, rather than host code that clang cannot parse.
    let has_host = !files.host_headers.is_empty() || declarations.iter().any(|it| is_main(&it.0));
    let errors = faults.iter().filter_map(Fault::at);
    let errors = Vec::from_iter(errors.filter(|at| !on_device.iter().any(|it| it.holds(*at))));

    let is_broken = |span: &Span| errors.iter().any(|at| span.holds(*at));
    let is_hosts_method = |method: &Entity| {
        let body = method.get_definition().and_then(|it| Span::of(it, files));
        is_removable(*method) && body.is_some_and(|it| is_broken(&it))
    };

    let mut all = Vec::new();
    for (entity, span) in declarations {
        let side = match is_main(entity) {
            true => Side::Host,
            false => side(*entity, files.code(span), is_broken(span), has_host),
        };
        // A method that is defined outside its class is kept or removed together with the class.
        let class = entity.get_semantic_parent().filter(|it| it.get_type().is_some());
        let own = (class.is_none() || is_hosts_method(entity)).then_some(*entity);
        let names = class.into_iter().chain(own).map(|it| it.get_name().unwrap_or_default());
        all.push(Declaration {
            span: span.clone(),
            names: names.collect(),
            is_member: false,
            side,
        });

        let methods = cursors::functions(*entity).into_iter().filter(|it| it != entity);
        for method in methods.filter(is_hosts_method) {
            let names = Vec::from_iter(method.get_name());
            // A method that a macro made may share its source text with fields.
            let is_written = |span: &Span| {
                let code = files.code(span);
                words(code).any(|it| names.iter().any(|name| name == it.1))
                    && (code.ends_with('}') || !method.is_definition())
            };
            if let Some(span) = Span::of(method, files).filter(is_written) {
                all.push(Declaration { span, names, is_member: true, side: Side::Unsure });
            }
        }
    }
    while reclaim(&mut all, files) {}

    let (kept, gone): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.side == Side::Device);
    let shares_text = |it: &Declaration| {
        kept.iter().any(|other| other.is_member == it.is_member && other.span.overlaps(&it.span))
    };
    let gone = gone.iter().filter(|it| !shares_text(it));
    let mut spans = Vec::from_iter(gone.map(|it| it.span.clone()));
    let strays = errors.iter().filter(|at| has_host && !all.iter().any(|it| it.span.holds(**at)));
    spans.extend(strays.filter_map(|at| using_line(*at, files)));
    spans.sort_by_key(|span| (span.file, span.range.start));
    spans.dedup_by(|next, last| {
        let overlaps = last.overlaps(next);
        if overlaps {
            last.range.end = last.range.end.max(next.range.end);
        }
        overlaps
    });
    spans
}

/// Whether this is a host method that can be removed safely: it does not affect the class's layout,
/// and is never called implicitly, as an operator or a constructor is.
fn is_removable(method: Entity) -> bool {
    let kind = method.get_template_kind().unwrap_or(method.get_kind());
    kind == EntityKind::Method
        && !method.is_virtual_method()
        && !cursors::is_for_device(method)
        && method.get_name().is_some_and(|name| !name.starts_with("operator"))
}

fn side(entity: Entity, code: &str, is_broken: bool, has_host: bool) -> Side {
    let head = code.split(['{', '=']).next().unwrap_or_default();
    let is_constant = words(head).any(|(_, word)| word == "constexpr");
    let is_operator = entity.get_name().is_some_and(|name| name.starts_with("operator"));
    let is_function = cursors::is_function(entity);
    let is_variable = entity.get_kind() == EntityKind::VarDecl
        && !entity.get_type().is_some_and(|ty| ty.get_canonical_type().is_const_qualified());
    if cursors::is_for_device(entity) || words(head).any(|(_, word)| word == "__global__") {
        Side::Device
    } else if is_function && (cursors::has_mark(entity, "host") || code.contains("<<<")) {
        Side::Host
    } else if is_broken {
        let has_body = cursors::functions(entity).iter().any(Entity::is_definition);
        if has_host || has_body { Side::Unsure } else { Side::Device }
    } else if (is_function && !is_constant && !is_operator) || is_variable {
        Side::Unsure
    } else {
        Side::Device
    }
}

/// Marks as device code each `Unsure` declaration that device code names. Returns whether any
/// declaration was marked.
fn reclaim(all: &mut [Declaration], files: &Files) -> bool {
    if all.iter().all(|it| it.side != Side::Unsure) {
        return false;
    }
    let kept = files.iter().enumerate().map(|(index, file)| {
        let gone = all.iter().filter(|it| it.side != Side::Device && it.span.file == index);
        blanked(&file.code, gone.map(|it| it.span.range.clone()))
    });
    let kept = Vec::from_iter(kept);
    let is_include = |line: &str| words(line).next().is_some_and(|(_, word)| word == "include");
    let lines = kept.iter().flat_map(|it| it.lines()).filter(|line| !is_include(line));
    let named: HashSet<&str> = lines.flat_map(words).map(|(_, word)| word).collect();
    let is_named = |it: &Declaration| it.names.iter().all(|name| named.contains(&**name));
    let needed = all.iter_mut().filter(|it| it.side == Side::Unsure && is_named(it));
    needed.map(|it| it.side = Side::Device).count() > 0
}

/// The `using` statement on the line of the error at `at`. It is found in the text, because clang
/// has no cursor for `using std::vector;` when `vector` is undeclared.
fn using_line(at: At, files: &Files) -> Option<Span> {
    let code = &files.iter().nth(at.file)?.code;
    let start = code.get(..at.offset)?.rfind('\n').map_or(0, |newline| newline + 1);
    let length = code[start..].find(';')? + 1;
    let is_using = code[start..].trim_start().starts_with("using ");
    is_using.then_some(Span { file: at.file, range: start..start + length })
}
