//! Every limit on input. Each is set above real use, and `docs/reference.md` lists them.

const MIB: u64 = 1024 * 1024;

/// A larger source or settings file is not parsed: if protected, it is compared as bytes.
pub const PARSED_FILE_BYTES: u64 = 4 * MIB;
/// A syntax tree or settings file nested deeper than this counts as not parsed.
pub const NESTING: usize = 400;
/// The names in one path.
pub const FOLDER_DEPTH: usize = 100;
/// A larger changed file is refused.
pub const FILE_BYTES: u64 = 256 * MIB;
/// The files that one archive, patch or submission gives, without the dependency folders that are passed over.
pub const ARCHIVE_BYTES: u64 = 1024 * MIB;
/// Entries in one archive.
pub const ARCHIVE_ENTRIES: u64 = 500_000;
/// Archives inside one submission.
pub const UPLOADED_ARCHIVES: usize = 4;
/// One patch, or one line of predictions.
pub const PATCH_BYTES: u64 = 256 * MIB;
/// One test report, from a runner or given with `--results`.
pub const REPORT_BYTES: u64 = 256 * MIB;
/// One hook payload, event file, spreadsheet or reply from a server.
pub const MESSAGE_BYTES: u64 = 64 * MIB;
