//! Each target's declarations in, one model for each release out.

use anyhow::{Result, bail};

use crate::model::Toolkit;
use crate::parse::Job;

/// Parses the jobs in parallel. Toolkits come oldest first, and libraries in the jobs' order.
pub fn toolkits(_jobs: &[Job]) -> Result<Vec<Toolkit>> {
    bail!("merge is not written yet")
}
