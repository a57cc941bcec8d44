//! Judges a standalone crate in each text mode by rustdoc and clippy, and by its pages.

use std::fs;
use std::path::{Path, PathBuf};

use ctk_testkit::{cargo, codegen, files, output};
use tempfile::TempDir;

struct Documented(TempDir);

impl Documented {
    /// Generates and documents the crate. Any warning, or any doctest in a module, fails.
    fn new(text: &str, releases: &[&str]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let mut codegen = codegen();
        codegen
            .args(["--target", "x86_64-unknown-linux-gnu", "--text", text, "--out"])
            .arg(dir.path());
        output(codegen.args(releases.iter().flat_map(|release| ["--ctk", release])));
        let cargo = |args: &[&str]| {
            let mut cargo = cargo(dir.path(), &dir.path().join("target"));
            output(cargo.env("RUSTDOCFLAGS", "-Dwarnings").args(args))
        };
        cargo(&["doc", "--no-deps"]);
        cargo(&["clippy", "--", "-Dwarnings"]);
        let doctests = cargo(&["test", "--doc", "--", "--list"]);
        assert!(!doctests.contains("src/v1"), "{doctests}");
        Self(dir)
    }

    fn root(&self) -> PathBuf {
        self.0.path().join("target/doc/ctk_bindings")
    }

    #[track_caller]
    fn shows(&self, page: &str, expected: &[&str]) {
        let html = fs::read_to_string(self.root().join(page)).unwrap();
        let text = without(&html, "<", ">");
        for expected in expected {
            assert!(
                text.contains(expected) || html.contains(expected),
                "{page} lacks {expected:?}: {text}"
            );
        }
    }

    /// Calls `check` with each page of each release, less its code. Links must lead somewhere.
    fn for_each_page(&self, mut check: impl FnMut(&Path, &str)) {
        let mut pages = 0;
        for path in files(&self.root()) {
            if path.extension().is_some_and(|extension| extension == "html") {
                let html = fs::read_to_string(&path).unwrap();
                let blocks = html.split("<div class=\"docblock\">").skip(1);
                let blocks: String = blocks
                    .map(|rest| {
                        without(rest, "<pre", "</pre>").split("<details").next().unwrap().to_owned()
                    })
                    .collect();
                for link in blocks.split("href=\"").skip(1) {
                    let target = link.split(['"', '#', '?']).next().unwrap();
                    let resolves = target.is_empty()
                        || target.starts_with("http")
                        || path.with_file_name(target).exists();
                    assert!(resolves, "{target} in {path:?}");
                }
                check(&path, &blocks);
                pages += 1;
            }
        }
        assert!(pages > 5000, "{pages}");
    }
}

pub fn without(text: &str, open: &str, close: &str) -> String {
    let mut parts = text.split(open);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |kept, part| kept + part.split_once(close).map_or("", |(_, after)| after))
}

#[test]
#[ignore = "slow: documents and lints a crate of three toolkits"]
fn header_text_becomes_clean_pages() {
    let docs = Documented::new("header", &["12.9.1", "13.3.0", "13.5.1"]);
    docs.for_each_page(|path, html| {
        let text = without(html, "<", ">");
        for (at, sigil) in text.match_indices(['\\', '@']) {
            let rest = &text[at + sigil.len()..];
            let command = rest.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap();
            // One comment speaks of the newline character.
            assert!(
                matches!(command, "" | "n") && !rest.starts_with(['{', '}']),
                "{command} in {path:?}"
            );
        }
        for leftover in
            [" ::", "(::", "&amp;tm;", "&lt;/", "&lt;br", "___", "/ref ", "/**", "_OR_NEWER"]
        {
            assert!(!text.contains(leftover), "{leftover:?} in {path:?}");
        }
    });
    docs.shows(
        "v13_3/driver/fn.cuMemcpy2D.html",
        &[
            "id=\"parameters\"",
            "id=\"returns\"",
            "id=\"see-also\"",
            "class=\"language-c\"",
            "<li>",
            "href=\"fn.cuMemAlloc.html\"",
            "#associatedconstant.CUDA_ERROR_INVALID_VALUE\"",
            "cuMemcpy2D_v2",
        ],
    );
    docs.shows("v13_3/driver/fn.cuArray3DCreate.html", &["<table>"]);
    docs.shows(
        "v12_9/runtime/fn.cudaMallocManaged.html",
        &["id=\"parameters\"", "<code>devPtr</code>"],
    );
}

#[test]
#[ignore = "slow: documents and lints a crate of three toolkits"]
fn own_text_still_gives_the_facts() {
    let releases = ["13.2.2", "13.3.0", "13.5.1"];
    let docs = Documented::new("own", &releases);
    releases.iter().for_each(|release| crate::inherited::check(&docs.root(), release));
    docs.for_each_page(|path, html| assert!(!html.contains("id=\"parameters\""), "{path:?}"));
    docs.shows(
        "v13_3/driver/fn.cuCtxCreate.html",
        &[
            "CUresult cuCtxCreate(",
            "cuCtxCreate_v4",
            "#associatedconstant.CUDA_ERROR_OUT_OF_MEMORY\"",
            "fn.cuCtxDestroy.html\"",
            "added in CUDA 12.5",
        ],
    );
    docs.shows("v13_3/driver/fn.cuMemcpyWithAttributesAsync.html", &["Added in CUDA 13.2"]);
    docs.shows(
        "v13_5/driver/checked/fn.cuMemcpyHtoDAsync.html",
        &["id=\"safety\"", "hStream must be live", "srcHost must be valid for reads", "CUDA 3.2"],
    );
    docs.shows("v13_3/driver/constant.CUDA_VERSION.html", &["= 13030;"]);
    docs.shows("v13_5/nvml/index.html", &["href=\"https://docs.nvidia.com/deploy/nvml-api/"]);
    docs.shows(
        "v13_3/driver/struct.CUresult.html",
        &["enum cudaError_enum", "Hint: ", "Code 700."],
    );
    docs.shows("v13_3/driver/struct.CUstream.html", &["struct CUstream_st *"]);
    docs.shows("v13_3/runtime/struct.cudaDeviceProp.html", &["of 1008 bytes"]);
    docs.shows("v13_3/driver/struct.CUdevWorkqueueResource.html", &["Added in CUDA 13.1"]);
}
