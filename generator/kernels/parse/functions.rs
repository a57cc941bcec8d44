//! Reads one kernel or host function: its names, its symbol and its signature.

use clang::{Entity, EntityKind, Linkage, PrintingPolicyFlag};

use super::cursors::{self, Span};
use super::types::Reader;
use crate::clang::skip::SkipReason;
use crate::kernels::model::{Declaration, Kind, Signature};
use crate::model::Param;

impl<'tu> Reader<'_, 'tu> {
    /// `written` lists the declarations of the function, and of its template, in the user's files.
    pub fn function(
        &mut self,
        kind: Kind,
        function: Entity<'tu>,
        written: &[Entity<'tu>],
    ) -> Declaration {
        let spans = Vec::from_iter(written.iter().filter_map(|it| Span::of(*it, self.files)));
        let (path, template) = path(function);
        let types =
            function.get_arguments().unwrap_or_default().into_iter().filter_map(|it| it.get_type());
        let spelled = Vec::from_iter(types.map(|it| self.spelling(it.get_canonical_type())));

        let own = function.get_name().unwrap_or_default();
        let symbol = function.get_mangled_name().unwrap_or_else(|| own.clone());
        let is_static = function.get_linkage() != Some(Linkage::External);
        Declaration {
            kind,
            name: if kind == Kind::Kernel { cursors::flattened(&path) } else { own.clone() },
            overload: format!("{path}({})", spelled.join(", ")),
            expression: path.clone(),
            path,
            is_requested: false,
            symbols: vec![without_static_mark(&symbol, &own, is_static)],
            compiled_symbol: None,
            is_internal: is_static,
            template,
            signature: self
                .check_valid(function, &spans)
                .and_then(|()| self.signature(function, written)),
            comment: spans.iter().find_map(|span| self.files.comment(span)),
            // An instance is where its template is, wherever it is instantiated.
            place: (written.iter().position(|it| it.get_kind() == EntityKind::FunctionTemplate))
                .and_then(|index| spans.get(index))
                .or(spans.first())
                .map(|span| self.files.place(span.start()))
                .unwrap_or_default(),
            times_declared: written.len(),
        }
    }

    /// After an error, clang goes on with `int` in place of the type that it could not read.
    pub fn check_valid(&self, entity: Entity, spans: &[Span]) -> Result<(), String> {
        let params = entity.get_arguments().unwrap_or_default().into_iter();
        if !params.chain([entity]).any(|it| it.is_invalid_declaration()) {
            return Ok(());
        }
        let is_inside = |at| spans.iter().any(|span| span.holds(at));
        let fault = self.faults.iter().find(|fault| fault.at().is_some_and(is_inside));
        Err(format!(
            "libclang cannot read it{}",
            String::from_iter(fault.map(|it| format!(": {}", it.text)))
        ))
    }

    fn signature(
        &mut self,
        function: Entity<'tu>,
        written: &[Entity<'tu>],
    ) -> Result<Signature, String> {
        if function.is_variadic() {
            return Err("it takes a variable number of arguments".to_owned());
        }
        let types =
            Vec::from_iter(function.get_arguments().iter().flatten().filter_map(Entity::get_type));
        let lists = written.iter().rev().map(|it| {
            let params = it.get_children().into_iter();
            Vec::from_iter(params.filter(|it| it.get_kind() == EntityKind::ParmDecl))
        });
        let lists = Vec::from_iter(lists.filter(|list| list.len() == types.len()));
        let params = types.iter().enumerate().map(|(index, ty)| {
            let name = lists
                .iter()
                .find_map(|list| cursors::name(list[index]).filter(|it| !it.is_empty()));
            let name = name.unwrap_or_else(|| format!("arg{index}"));
            match self.parameter(*ty) {
                Ok(ty) => Ok(Param { name, ty }),
                Err(SkipReason(reason)) => Err(format!("`{name}`: {reason}")),
            }
        });
        let params = params.collect::<Result<_, _>>()?;
        let result = function.get_result_type().ok_or("it has no result type")?;
        let result =
            self.convert(result, None).map_err(|SkipReason(it)| format!("its result: {it}"))?;
        Ok(Signature { params, result })
    }
}

/// clang marks a `static` function's name with an `L`, and NVIDIA's compilers do not.
fn without_static_mark(symbol: &str, name: &str, is_static: bool) -> String {
    let mangled = format!("{}{name}", name.len());
    symbol.replacen(&format!("L{mangled}"), &mangled, usize::from(is_static))
}

/// The function's full name, with any template arguments. For an instance, also returns the
/// template's name and each argument.
pub fn path(function: Entity) -> (String, Option<(String, Vec<String>)>) {
    let name = function.get_name().unwrap_or_default();
    let arguments = function.get_template().and_then(|_| {
        // Only clang's pretty printer can write every kind of template argument.
        let printer = function.get_pretty_printer();
        let printed = printer.set_flag(PrintingPolicyFlag::UseTerseOutput, true).print();
        let rest = &printed[printed.find(&format!(" {name}<"))? + 1 + name.len()..];
        Some(template_arguments(&rest.replace("(anonymous namespace)::", "")))
    });
    let name = cursors::qualified(function, &name);
    match arguments {
        Some(arguments) => (format!("{name}<{}>", arguments.join(", ")), Some((name, arguments))),
        None => (name, None),
    }
}

/// The items of the list in angle brackets that `text` starts with. clang prints a parameter pack in
/// brackets of its own, as in `<int, <float, char>>`, and these are removed.
fn template_arguments(text: &str) -> Vec<String> {
    let (mut arguments, mut argument, mut open) = (Vec::new(), String::new(), Vec::new());
    for c in text.chars() {
        let is_kept = match c {
            '<' | '(' => {
                open.push(c == '(' || !(argument.is_empty() || argument.ends_with(['<', ' '])));
                open.last() == Some(&true)
            }
            '>' | ')' => open.pop() == Some(true),
            ',' if !open.contains(&true) => {
                arguments.push(std::mem::take(&mut argument));
                false
            }
            _ => true,
        };
        argument.extend(is_kept.then_some(c));
        if open.is_empty() {
            break;
        }
    }
    let arguments = arguments.into_iter().chain([argument]).map(|it| it.trim().replace(", >", ">"));
    arguments.filter(|it| !it.is_empty()).collect()
}
