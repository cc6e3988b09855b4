/// Parsing is mostly small allocations. This serves the parser's C code too.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    // All output is flushed by now, and the allocator's exit handlers would only hand back memory.
    signal_hook::low_level::exit(invigilate::cli::main().into())
}
