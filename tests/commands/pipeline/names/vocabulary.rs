//! Collects the words that Rust or the generated crate has a meaning for.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use ctk_testkit::{files, root};
use proc_macro2::{TokenStream, TokenTree};

/// What is in no source of ours: keywords, the prelude, `core::ffi`, and what `derive` writes.
const RUSTS: &str = "Self _ abstract async await become box dyn final gen macro override priv try \
    typeof unsized virtual yield macro_rules Box Drop Fn Into Iterator Sized ToString drop size_of \
    i128 u128 f16 c_float c_double c_longlong c_str c_size_t VaList FromBytesUntilNulError alloc \
    clippy test names values other clone eq hash _padding1 _bits0 _opaque anon arg0";

const C_KEYWORDS: &str = "auto break case char const continue default do double else enum extern \
    float for goto if inline int long register restrict return short signed sizeof static struct \
    switch typedef union unsigned void volatile while defined size_t";

/// Every word of the shipped macros, of what the renderer quotes or spells, and of the templates of a module.
pub fn words() -> BTreeSet<String> {
    let mut words: BTreeSet<String> = RUSTS.split_whitespace().map(Into::into).collect();
    let tokens = |path: &Path| fs::read_to_string(path).unwrap().parse().unwrap();
    for (folder, inside) in [("support", "macro_rules"), ("generator/bindings/render", "quote")] {
        files(&root().join(folder))
            .iter()
            .for_each(|it| collect(tokens(it), Some(inside), &mut words));
    }
    for file in
        ["render/functions.rs", "render/records.rs", "render/rust.rs", "lower/checked_types.rs"]
    {
        let text = fs::read_to_string(root().join("generator/bindings").join(file)).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        collect_spelled(Vec::from_iter(code).join("\n").parse().unwrap(), &mut words);
    }
    for library in ["nvvm", "shared"] {
        let module = root().join("generated/ctk-bindings/src/v12_9").join(library);
        collect(tokens(&module.join("mod.rs")), None, &mut words);
    }
    let scalars = "c_char c_schar c_uchar c_short c_ushort c_int c_uint c_long c_ulong c_ulonglong \
        i8 u8 i16 u16 i32 u32 i64 u64 isize usize f32 f64";
    words.extend(scalars.split_whitespace().map(Into::into));
    words.retain(|word| !C_KEYWORDS.split_whitespace().any(|keyword| keyword == word));
    words
}

/// Takes the words in each call of the macro `inside`, or all, but for the macro's own variables.
fn collect(tokens: TokenStream, inside: Option<&str>, words: &mut BTreeSet<String>) {
    let (mut is_inside, mut is_variable) = (false, false);
    for token in tokens {
        match &token {
            TokenTree::Group(group) => {
                collect(group.stream(), inside.filter(|_| !std::mem::take(&mut is_inside)), words);
            }
            TokenTree::Ident(word) if inside.is_some() => {
                is_inside |= inside.is_some_and(|it| word == it)
            }
            TokenTree::Ident(word) if !is_variable => drop(words.insert(word.to_string())),
            TokenTree::Punct(it) if it.as_char() == ';' => is_inside = false,
            _ => {}
        }
        is_variable = matches!(&token, TokenTree::Punct(it) if "$#".contains(it.as_char()));
    }
}

/// Takes the words in each string.
fn collect_spelled(tokens: TokenStream, words: &mut BTreeSet<String>) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => collect_spelled(group.stream(), words),
            TokenTree::Literal(literal) => {
                let text = literal.to_string().replace("\\n", " ");
                let all = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                words.extend(all.filter(|it| it.starts_with(char::is_alphabetic)).map(Into::into));
            }
            _ => {}
        }
    }
}
