fn main() -> std::process::ExitCode {
    switchback::run_command_line()
}
