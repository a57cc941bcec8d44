//! Holds the README and docs/ to the product: their links, their Rust, and what they show of a query.

use std::fs;
use std::path::{Path, PathBuf};

use ctk_testkit::package::Package;
use ctk_testkit::stages::PROJECT;
use ctk_testkit::{codegen_in, committed_crate, files, output, root, write};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
struct Page {
    path: PathBuf,
    anchors: Vec<String>,
    links: Vec<String>,
    /// Each with its language.
    blocks: Vec<(String, String)>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let (text, mut words) = (fs::read_to_string(path).unwrap(), String::new());
        let (mut page, mut language) = (Self { path: path.to_owned(), ..Self::default() }, None);
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. }) => page.links.push(dest_url.to_string()),
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(it))) => {
                    (language, words) = (Some(it.to_string()), String::new());
                }
                Event::Text(text) | Event::Code(text) => words += &text,
                Event::End(TagEnd::Heading(_)) => {
                    words.retain(|it| it.is_alphanumeric() || " -_".contains(it));
                    page.anchors.push(words.to_lowercase().replace(' ', "-"));
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.extend(language.take().map(|it| (it, words.clone())));
                }
                _ => {}
            }
        }
        page
    }
}

fn pages() -> Vec<Page> {
    let others = ["README.md", "CONTRIBUTING.md", "core/README.md"].map(|name| root().join(name));
    let paths = files(&root().join("docs")).into_iter().chain(others);
    paths.map(|path| Page::read(&path)).collect()
}

fn blocks(language: &str) -> Vec<String> {
    let all = pages().into_iter().flat_map(|page| page.blocks);
    all.filter(|(info, _)| info.split(',').next() == Some(language)).map(|(_, text)| text).collect()
}

#[test]
fn every_link_leads_somewhere() {
    let mut dead = Vec::new();
    for page in pages() {
        for link in page.links.iter().filter(|it| !it.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_anchor = || Page::read(&path).anchors.iter().any(|it| it == anchor);
            if !(path.exists() && (anchor.is_empty() || has_anchor())) {
                dead.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(dead.is_empty(), "{dead:#?}");
}

/// `...` stands for what a page leaves out.
#[test]
fn queries_print_what_the_pages_show() {
    let (folder, mut count) = (tempfile::tempdir().unwrap(), 0);
    for session in blocks("console").concat().split("$ codegen ") {
        let (command, shown) = session.split_once('\n').unwrap_or_default();
        let is_query = command.starts_with("diff ") || command.starts_with("explain ");
        if !is_query || command.contains("--used-by") || shown.is_empty() {
            continue;
        }
        let printed = output(&mut codegen_in(folder.path(), command));
        shown.lines().flat_map(|line| line.split("...")).fold(&printed[..], |rest, part| {
            let found = rest.split_once(part.trim());
            found.unwrap_or_else(|| panic!("`codegen {command}` lacks {part:?}:\n{printed}")).1
        });
        count += 1;
    }
    assert!(count >= 4, "{count}");
}

#[test]
fn docs_rs_shows_the_module_that_the_readme_uses() {
    let shown = PROJECT.manifest.identity.docs_module.as_ref().unwrap();
    let readme = Page::read(&root().join("README.md"));
    let code = String::from_iter(readme.blocks.into_iter().map(|(_, text)| text));
    let mut modules = code.split("ctk_bindings::v").skip(1).peekable();
    assert!(modules.peek().is_some() && modules.all(|rest| rest.starts_with(&shown[1..])));
}

/// A package with the manual's CUDA sources, and the launchers that its comments generate.
fn package(name: &str) -> Package {
    let dependencies = format!(
        "ctk-bindings = {{ path = {:?}, features = ['v13_3', 'cublaslt'] }}\n\
         ctk-core = {{ path = {:?}, features = ['half', 'cublas', 'curand', 'nvtx'] }}\n\
         cudarc = {{ version = '0.19.10', default-features = false, features = [\
         'std', 'driver', 'nvrtc', 'dynamic-loading', 'cuda-12000'] }}",
        committed_crate(),
        root().join("core")
    );
    let package = Package::depending_on(name, &dependencies);
    let folder = package.folder();
    // A source names its file in its first line, apart from the README's.
    for source in blocks("cuda") {
        let name = source.lines().next().unwrap().strip_prefix("// src/").unwrap_or("saxpy.cu");
        write(&folder.join(name), &source);
    }
    for command in blocks("rust").concat().lines().filter_map(|it| it.split_once("// codegen ")) {
        let command = command.1.replace("src/", "").replace('\'', "");
        output(&mut codegen_in(folder, &format!("{command} --ctk 13.0.2")));
    }
    package
}

#[test]
#[ignore = "needs the network: downloads NVRTC and nvcc, and builds the crates again"]
fn the_rust_compiles() {
    let package = package("docs");
    for (index, code) in blocks("rust").iter().enumerate() {
        let program = match code.contains("fn main(") {
            true => code.clone(),
            false => {
                format!("fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{code}Ok(()) }}")
            }
        };
        package.program(&format!("block{index}"), &format!("#![allow(unused)]\n{program}"));
    }
    let diagnostics = package.clippy();
    assert!(diagnostics.is_empty(), "{diagnostics:#?}");
}

/// Copies each whole program of the guide into the folder `GPU_TEST_GUIDE`, for `scripts/gpu-test`.
#[test]
#[ignore = "needs the network: downloads NVRTC and nvcc, and builds the crates again"]
fn the_guides_programs_build_on_request() {
    let (package, mut names) = (package("guide"), Vec::new());
    for page in pages().iter().filter(|page| page.path.starts_with(root().join("docs/guide"))) {
        let programs =
            page.blocks.iter().filter(|(info, code)| info == "rust" && code.contains("fn main("));
        for (index, (_, code)) in programs.enumerate() {
            let name = format!("{}-{index}", page.path.file_stem().unwrap().display());
            package.program(&name, code);
            names.push(name);
        }
    }
    assert!(names.len() >= 6, "{names:?}");
    for name in names {
        let program = package.build(&name);
        if let Some(folder) = std::env::var_os("GPU_TEST_GUIDE") {
            fs::copy(program, Path::new(&folder).join(format!("guide-{name}"))).unwrap();
        }
    }
}
