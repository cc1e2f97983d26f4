fn main() -> std::process::ExitCode {
    engine::main(engine::Registry::builtin().with::<plugin::Coloring>())
}
