//! Runs the pipeline on one header, as the only library of a toolkit.

use std::fs;

use anyhow::Result;
use ctk_codegen::annotations::AnnotationSet;
use ctk_codegen::lower::{Flavor, Input};
use ctk_codegen::manifest::{Manifest, Text};
use ctk_codegen::model::{Release, Target, Toolkit};
use ctk_codegen::parse::Job;
use ctk_codegen::render::{self, Files};
use ctk_codegen::{merge, snapshot};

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
    pub files: Files,
}

impl Demo {
    /// The header is parsed as each of `minors` releases, with the macro `MINOR` telling which.
    pub fn new(header: &[u8], annotations: &str, minors: u16, text: Text) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("demo.h"), header)?;
        let mut manifest = Manifest::parse("the test's manifest", MANIFEST)?;
        if String::from_utf8_lossy(header).contains("DEMO_PER_THREAD") {
            manifest.libraries["demo"].headers.per_thread_macro = Some("DEMO_PER_THREAD".into());
        }
        let annotations = AnnotationSet::from([("demo".to_owned(), toml::from_str(annotations)?)]);

        let mut toolkits = Vec::new();
        for minor in 0..minors {
            let mut library = manifest.libraries["demo"].clone();
            library.headers.defines.push(format!("MINOR={minor}"));
            let jobs = Target::ALL.map(|target| Job {
                release: Release { major: 13, minor, patch: 0 },
                target,
                name: "demo",
                library: &library,
                annotations: &annotations["demo"],
                include_dirs: vec![folder.path().to_owned()],
                text,
            });
            toolkits.extend(merge::toolkits(&jobs)?);
        }
        for api in toolkits.iter().flat_map(|toolkit| &toolkit.apis) {
            assert_eq!(&snapshot::read(&snapshot::write(api))?, api);
        }
        let input = Input {
            manifest: &manifest,
            annotations: &annotations,
            toolkits: &toolkits,
            history: &snapshot::Store::default(),
            text,
            flavor: Flavor::Standalone,
        };
        let files = render::render(&input)?.bindings;
        Ok(Self { toolkits, files })
    }
}
