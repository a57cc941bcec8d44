//! GPU architectures, and ranges of them.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow};

/// A GPU architecture, such as `sm_90` or `sm_90a`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Architecture {
    pub number: u32,
    pub suffix: Option<char>,
}

impl Architecture {
    /// The architecture with all its features, as `load` compiles for it: `sm_90a` for 90.
    pub fn with_features(number: u32) -> Self {
        Self { number, suffix: (number >= 90).then_some('a') }
    }
}

/// Describes a range of GPU architectures in words, such as "sm_80 and later".
pub fn describe(run: &Range<u32>) -> String {
    match (run.start, run.end) {
        (0, u32::MAX) => "every architecture".to_owned(),
        (0, end) => format!("architectures before sm_{end}"),
        (start, u32::MAX) => format!("sm_{start} and later"),
        (start, end) if end == start + 1 => format!("sm_{start}"),
        (start, end) => format!("sm_{start} and later before sm_{end}"),
    }
}

impl FromStr for Architecture {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        let rest = lower.strip_prefix("sm_").unwrap_or(&lower);
        let suffix = rest.chars().last().filter(|last| matches!(last, 'a' | 'f'));
        let number = rest[..rest.len() - usize::from(suffix.is_some())].parse().ok();
        let number = number.filter(|number| (50..1000).contains(number));
        let wrong = || anyhow!("write an architecture as sm_80, sm_90a or sm_120");
        Ok(Self { number: number.ok_or_else(wrong)?, suffix })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}{}", self.number, String::from_iter(self.suffix))
    }
}
