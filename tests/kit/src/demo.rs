//! Runs the pipeline on one header, as the only library of a toolkit, and finds the golden cases.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use ctk_codegen::common::Files;
use ctk_codegen::model::snapshot;
use ctk_codegen::model::{Release, Toolkit};
use ctk_codegen::project::manifest::{DocSource, Manifest};

use crate::stages::Inputs;
use crate::{files, root};

const MANIFEST: &str = r#"
format = 1
[libraries.demo]
components = ["runtime"]
headers.required = ["demo.h"]
load.linux = { 13 = ["libdemo.so"] }
load.windows = { 13 = ["demo.dll"] }
"#;

pub struct Demo {
    pub toolkits: Vec<Toolkit>,
    /// The standalone crate.
    pub files: Files,
}

impl Demo {
    /// The header is parsed as each of `minors` releases, with the macro `MINOR` telling which.
    pub fn new(header: &[u8], annotations: &str, minors: u16, text: DocSource) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("demo.h"), header)?;
        let mut manifest = Manifest::parse("the test's manifest", MANIFEST)?;
        if String::from_utf8_lossy(header).contains("DEMO_PER_THREAD") {
            manifest.libraries["demo"].headers.per_thread_macro = Some("DEMO_PER_THREAD".into());
        }
        let annotations = [("demo".to_owned(), toml::from_str(annotations)?)].into();
        let inputs = Inputs { manifest, annotations, history: Default::default(), text };

        let mut toolkits = Vec::new();
        for minor in 0..minors {
            let mut library = inputs.manifest.libraries["demo"].clone();
            library.headers.defines.push(format!("MINOR={minor}"));
            let release = Release { major: 13, minor, patch: 0 };
            toolkits.push(inputs.parse("demo", &library, release, folder.path().to_owned())?);
        }
        for api in toolkits.iter().flat_map(|toolkit| &toolkit.apis) {
            assert_eq!(&snapshot::read(&snapshot::write(api))?, api);
        }
        let files = inputs.render(&toolkits)?.bindings;
        Ok(Self { toolkits, files })
    }
}

/// A header in the folder of golden cases.
pub struct Case {
    pub name: String,
    pub header: String,
    /// From the `.toml` file of the same name, if there is one.
    pub annotations: String,
}

impl Case {
    pub fn folder() -> PathBuf {
        root().join("tests/generator/golden/cases")
    }

    /// In order of name.
    pub fn all() -> Vec<Self> {
        let case = |path: PathBuf| {
            Some(Self {
                name: path.file_name()?.to_str()?.strip_suffix(".h")?.to_owned(),
                header: fs::read_to_string(&path).unwrap(),
                annotations: fs::read_to_string(path.with_extension("toml")).unwrap_or_default(),
            })
        };
        files(&Self::folder()).into_iter().filter_map(case).collect()
    }

    /// A header that tests `MINOR` stands for two releases.
    pub fn minors(&self) -> u16 {
        if self.header.contains("MINOR") { 2 } else { 1 }
    }
}
