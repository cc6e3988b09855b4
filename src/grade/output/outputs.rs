//! Where the results go.

use std::path::PathBuf;

pub struct Outputs {
    pub folder: PathBuf,
    pub gradebook: Option<PathBuf>,
    pub column: Option<String>,
    pub gradescope: Option<PathBuf>,
    pub classroom50: Option<PathBuf>,
}
