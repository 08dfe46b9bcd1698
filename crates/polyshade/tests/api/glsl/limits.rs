//! Deep and long sources compile, or are refused, on the stack that the library promises to need.

use super::messages;

fn outcome(text: String) -> String {
    let thread = std::thread::Builder::new().stack_size(if cfg!(debug_assertions) { 8 << 20 } else { 1 << 20 });
    thread.spawn(move || messages("a.frag", &format!("#version 450\n{text}"))).unwrap().join().unwrap()
}

#[test]
fn expressions_nest_up_to_their_limit() {
    for (open, close) in [("abs(", ")"), ("f(", ")"), ("int(", ")"), ("(a > 0 ? a : ", ")"), ("t[", "]"), ("a = ", "")]
    {
        let nest = |depth: usize| {
            let value = format!("{}a{}", open.repeat(depth), close.repeat(depth));
            outcome(format!("int a, t[4]; int f(int x) {{ return x; }} void main() {{ a = {value}; }}"))
        };
        assert_eq!(nest(120), "", "in {open}");
        assert!(nest(2000).contains("limit"), "in {open}");
    }
}

#[test]
fn long_chains_of_calls_compile() {
    let calls: String = (1..=5000).map(|index| format!("int f{index}() {{ return f{}(); }}", index - 1)).collect();
    assert_eq!(outcome(format!("int f0() {{ return 0; }} {calls} void main() {{ f5000(); }}")), "");
}

#[test]
fn types_that_double_at_each_level_are_refused() {
    let structs: String = (1..=60).map(|index| format!("struct S{index} {{ S{} a, b; }};", index - 1)).collect();
    assert!(outcome(format!("struct S0 {{ int a; }}; {structs} void main() {{ S60 s; s == s; }}")).contains("limit"));
}
