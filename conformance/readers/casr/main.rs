//! Prints what CASR makes of the report on standard input: its class, then the functions that it
//! keeps of the stack, one to a line, and last the crash line.

use libcasr::asan::{AsanContext, AsanStacktrace};
use libcasr::severity::Severity;
use libcasr::stacktrace::{CrashLineExt, Filter, ParseStacktrace, Stacktrace};
use std::error::Error;
use std::io::{read_to_string, stdin};

fn main() -> Result<(), Box<dyn Error>> {
    let text = read_to_string(stdin())?;
    let report = text.lines().skip_while(|line| !line.contains("==ERROR: "));
    let class = AsanContext(report.map(String::from).collect()).severity()?;
    println!("{}", class.short_description);

    Stacktrace::init_frame_filter(&["cpp"]);
    let mut stack = AsanStacktrace::parse_stacktrace(&AsanStacktrace::extract_stacktrace(&text)?)?;
    stack.filter();
    for frame in &stack {
        println!("{}", frame.function);
    }
    println!("{}", stack.crash_line()?);
    Ok(())
}
