//! Collects all that a C compiler says about one library's headers.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use ctk_codegen::fetch::Located;
use ctk_codegen::model::{Api, Constant, Item, Record, Value};
use ctk_codegen::project::Project;
use ctk_codegen::project::annotations::AnnotationSet;

use super::compiler::Compiler;
use super::dwarf::{Id, Node};
use super::object::Object;
use super::text::Text;

/// All that the oracle takes from the generator: what sort of thing each name is.
#[derive(Clone, Debug, PartialEq)]
pub enum Sort {
    Constant,
    /// A constant that is a struct, with that type as C spells it. C gives a list in braces none.
    Record(String),
    Function,
    Type,
    /// A struct of which the module has only the name.
    Opaque,
    ImportFrom(String),
    Skipped,
}

pub type Names = BTreeMap<String, Sort>;

pub fn names(api: &Api, located: &Located) -> Names {
    let sort = |item: &Item| match item {
        Item::Constant(Constant { ty: Some(ty), value: Value::Parts(_) }) => {
            Sort::Record(match api.get(&ty.to_string(), located.target) {
                Some(Item::Record(Record { kind, tag: Some(tag), .. })) => {
                    format!("{} {tag}", format!("{kind:?}").to_lowercase())
                }
                _ => ty.to_string(),
            })
        }
        Item::Constant(_) => Sort::Constant,
        Item::Function(_) => Sort::Function,
        Item::Import { library } => Sort::ImportFrom(library.clone()),
        Item::Opaque { .. } => Sort::Opaque,
        Item::Skipped { .. } => Sort::Skipped,
        _ => Sort::Type,
    };
    api.on(located.target).map(|(name, item)| (name.to_owned(), sort(item))).collect()
}

pub struct View<'a> {
    pub located: &'a Located,
    /// Of the library, and of those that it needs.
    pub annotations: AnnotationSet,
    pub names: Names,
    pub compiler: Compiler<'a>,
    pub text: Text,
    /// Has the variables `type_X`, `value_X` and `text_X` for each name `X` that they apply to.
    pub object: Object,
    pub functions: Vec<Function>,
}

pub struct Function {
    pub name: String,
    pub returns: Id,
    pub params: Vec<Id>,
    pub variadic: bool,
    pub deprecated: bool,
    /// What a call links.
    pub symbol: String,
    /// The same, without the exception for an inline that the library exports too.
    pub linked: String,
    /// What it links in per-thread mode, if the library has one.
    pub per_thread_symbol: Option<String>,
}

impl<'a> View<'a> {
    pub fn new(project: &'a Project, located: &'a Located, names: Names) -> Self {
        let libraries = project.manifest.with_needs(std::slice::from_ref(&located.library));
        let annotations = project.annotations(&libraries).unwrap();
        let headers = &project.manifest.libraries[&located.library].headers;
        let compiler = Compiler::new(located, headers);
        let text = Text::read(&compiler.preprocess(), located, headers);

        let of = |sort| names.iter().filter(move |(_, it)| **it == sort).map(|(name, _)| name);
        let uses: String = of(Sort::Function)
            .map(|name| format!("void *use_{name}(void) {{ return (void *){name}; }}\n"))
            .collect();
        let mut code = uses.clone() + "#define QUOTE(...) #__VA_ARGS__\n#define TEXT(x) QUOTE(x)\n";
        let aliases = of(Sort::Type).filter(|name| text.macros.contains_key(*name));
        for name in of(Sort::Function).chain(aliases) {
            writeln!(code, "__typeof__({name}) *type_{name};").unwrap();
        }
        for name in of(Sort::Constant) {
            writeln!(code, "__typeof__({name}) value_{name} = {name};").unwrap();
            writeln!(code, "char text_{name}[] = TEXT({name});").unwrap();
        }
        for (name, sort) in &names {
            if let Sort::Record(ty) = sort {
                writeln!(code, "{ty} value_{name} = {name};").unwrap();
            }
        }
        let (object, deprecated) = compiler.compile(&code, None);
        let per_thread =
            headers.per_thread_macro.as_deref().map(|it| compiler.compile(&uses, Some(it)).0);

        let needed = |object: &Object, name: &str| {
            Vec::from_iter(object.needs(&format!("use_{name}"))).join(" and ")
        };
        let linked = |object: &Object, name: &str| {
            let needed = needed(object, name);
            // These are bound under their own names on purpose. The real library vouches for them.
            let is_exception = annotations[&located.library].is_exported_inline(name);
            if is_exception && needed.contains(name) { name.to_owned() } else { needed }
        };
        let function = |(name, deprecated): (&String, bool)| {
            let ty = object.types.bare(object.types.pointee(&format!("type_{name}")));
            let Node::Function { returns, ref params, variadic } = object.types[ty] else {
                panic!("{name} is not a function in C");
            };
            let (name, params) = (name.clone(), params.clone());
            let symbol = linked(&object, &name);
            let per_thread_symbol = per_thread.as_ref().map(|object| linked(object, &name));
            let linked = needed(&object, &name);
            Function {
                name,
                returns,
                params,
                variadic,
                deprecated,
                symbol,
                linked,
                per_thread_symbol,
            }
        };
        let functions = of(Sort::Function).zip(deprecated).map(function).collect();
        Self { located, annotations, names, compiler, text, object, functions }
    }

    pub fn is_type(&self, name: &str) -> bool {
        matches!(self.names.get(name), Some(Sort::Type | Sort::Opaque | Sort::ImportFrom(_)))
    }

    /// The alignment of each of these C types.
    pub fn alignments<'c>(&self, types: &[&'c str]) -> HashMap<&'c str, u64> {
        let list: String = types.iter().map(|ty| format!("_Alignof({ty}), ")).collect();
        let code = format!("unsigned long long alignments[] = {{ {list} 1 }};\n");
        let (object, _) = self.compiler.compile(&code, None);
        let (numbers, _) = object.bytes("alignments").as_chunks();
        types.iter().copied().zip(numbers.iter().copied().map(u64::from_le_bytes)).collect()
    }
}
