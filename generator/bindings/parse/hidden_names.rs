//! Detects a bug of libclang 14 and 19, which libclang 22 does not have.
//!
//! Those versions let a member of an anonymous struct or union hide a typedef or an enumerator of
//! the same name for the rest of the enclosing record, as C++ does. In C, members have a namespace
//! of their own.

use clang::source::{SourceLocation, SourceRange};
use clang::{Entity, EntityKind, EntityVisitResult, TranslationUnit};

pub const ADVICE: &str = "this libclang mistakes that name for the member of an anonymous struct or \
    union, though the header is valid C; install libclang 22 or later, or rename the member";

/// Whether the declaration with an error at `at` goes on to use a name that is also that of a member
/// of an anonymous struct or union in the enclosing record.
pub fn is_hidden(unit: &TranslationUnit, at: SourceLocation) -> bool {
    let place = at.get_expansion_location();
    let has_hidden_name = |record: Entity| {
        let range = record.get_range()?;
        let [start, end] =
            [range.get_start(), range.get_end()].map(|at| at.get_expansion_location());
        (start.file == place.file && (start.offset..end.offset).contains(&place.offset)).then(
            || {
                let [first, rest] =
                    [at, range.get_end()].map(|end| SourceRange::new(at, end).tokenize());
                let tokens = first.into_iter().chain(rest).map(|token| token.get_spelling());
                tokens
                    .take_while(|token| token != ";")
                    .any(|name| has_anonymous_member(record, &name))
            },
        )
    };
    unit.get_entity().get_children().into_iter().any(|it| has_hidden_name(it) == Some(true))
}

fn has_anonymous_member(record: Entity, name: &str) -> bool {
    record.get_children().into_iter().any(|child| match child.get_kind() {
        EntityKind::StructDecl | EntityKind::UnionDecl => has_anonymous_member(child, name),
        EntityKind::FieldDecl => {
            record.is_anonymous_record_decl() && child.get_name().as_deref() == Some(name)
        }
        _ => false,
    })
}

/// Detects the same bug in `void (*f)(int, T)`, where a hidden typedef `T` causes no error. clang
/// reads it as the name of a parameter with an implicit `int` type, which is not valid C11.
pub fn lacks_a_type(parameter: Entity) -> bool {
    let is_int = parameter.get_type().is_some_and(|ty| ty.get_kind() == clang::TypeKind::Int);
    is_int
        && parameter.get_range().map(|range| range.get_start()) == parameter.get_location()
        && parameter.get_name().is_some()
}

/// Detects the same bug in `char x[sizeof(T)]`, where libclang 19 silently takes the member's size.
/// In C, an expression can name a member only after `.` or `->`.
pub fn names_a_member(record: Entity) -> bool {
    use EntityKind::*;
    record.visit_children(|child, _| {
        let named = (child.get_kind() == DeclRefExpr).then(|| child.get_reference()).flatten();
        match named.map(|it| it.get_kind()) {
            None | Some(EnumConstantDecl | VarDecl | ParmDecl | FunctionDecl) => {
                EntityVisitResult::Recurse
            }
            Some(_) => EntityVisitResult::Break,
        }
    })
}
