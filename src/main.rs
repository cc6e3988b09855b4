/// Parsing is mostly small allocations. This serves the parser's C code too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    invigilate::cli::main()
}
