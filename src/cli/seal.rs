use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::report::plain;
use crate::seal::{self, KEY_VARIABLE};

#[derive(clap::Args)]
#[command(after_help = "The key is read from INVIGILATE_KEY. If that is not set, a new key is printed on stdout.")]
pub struct Args {
    /// The held-back tests, in a folder that mirrors the project's paths
    folder: PathBuf,
    /// The sealed file
    #[arg(default_value = "heldback.age")]
    file: PathBuf,
    /// Go the other way: write the sealed tests into FOLDER, which must be new
    #[arg(long)]
    open: bool,
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let (folder, file) = (self.folder.display(), self.file.display());
        let done = if self.open {
            seal::open_into(&self.file, &self.folder)?;
            format!("Opened {file} into {folder}.")
        } else {
            let mut advice = "Commit that file, and keep the folder where the agent cannot read it.".to_owned();
            seal::seal_folder(&self.folder, &self.file, |key| {
                advice += &format!("\nKeep the new key as the secret {KEY_VARIABLE}. It is stored nowhere else.");
                super::print(&format!("{}\n", key.expose()))
            })?;
            format!("Sealed {folder} into {file}. {advice}")
        };
        writeln!(anstream::stderr(), "{}", plain(&done))?;
        Ok(0)
    }
}
