fn main() -> std::process::ExitCode {
    engine::main(engine::Registry::builtin().with::<sudoku::Sudoku>())
}
