//! Generates statements. Every loop counts its laps in a variable that nothing else writes.

use polyshade::Language;

use super::program::{Generator, Variable};
use super::types::{Kind, Type, UINT};

/// How deeply statements nest.
const NESTING: usize = 5;

/// Which exits a statement may take.
#[derive(Clone, Copy, Default)]
pub struct Exits {
    can_break: bool,
    can_continue: bool,
}

const IN_LOOP: Exits = Exits { can_break: true, can_continue: true };

impl Generator {
    /// From one to `most` statements.
    pub fn statements(&mut self, most: u32, exits: Exits) {
        for _ in 0..=most / 2 + self.below(most.div_ceil(2)) {
            self.cost += self.repetitions;
            match self.below(if self.depth < NESTING && self.text.len() < self.fill_to { 16 } else { 10 }) {
                0..3 => self.declaration(),
                3..6 => self.assignment(),
                6 | 7 => self.call_statement(),
                8 => self.record_any(),
                9 => self.guarded_exit(exits),
                10..13 => self.branch(exits),
                13 => self.switch(exits),
                _ if self.repetitions < 16 => self.repetition(),
                _ => self.record_any(),
            }
        }
    }

    /// What `body` writes, indented and in a scope of its own.
    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        let outer = self.variables.len();
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.variables.truncate(outer);
    }

    /// Statements, of which the last may be an exit.
    fn arm(&mut self, exits: Exits) {
        self.scope(|this| {
            this.statements(3, exits);
            if this.chance(15) {
                this.exit(exits);
            }
        });
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn declare(&mut self, ty: Type, value: &str, is_writable: bool) -> String {
        let (name, keyword) = (self.fresh_name(), self.by_language(if is_writable { "var " } else { "let " }, "", ""));
        self.line(format!("{keyword}{} = {value};", self.declarator(&name, &ty)));
        self.variables.push(Variable { name: name.clone(), ty, is_writable, is_local: true });
        name
    }

    fn declaration(&mut self) {
        let (ty, is_writable) = (self.any_type(), self.chance(80));
        let value = if self.chance(30) { self.literal(&ty) } else { self.initializer(&ty, 3) };
        self.declare(ty, &value, is_writable);
    }

    fn assignment(&mut self) {
        let ty = self.any_type();
        let Some((place, _)) = self.place(&ty, 2, |variable| variable.is_writable) else { return self.declaration() };
        let line = match ty {
            Type::Numbers(kind, size @ 2..) if self.language != Language::Wgsl && self.chance(30) => {
                let letters = self.pick(&["xy", "yx", "zx", "yz", "wy", "zw"][..2 * size as usize - 2]);
                format!("{place}.{letters} = {};", self.expression(&Type::Numbers(kind, 2), 2))
            }
            Type::Numbers(Kind::Int | Kind::Uint, 1) if self.chance(15) => {
                format!("{place}{};", self.pick(&["++", "--"]))
            }
            Type::Numbers(Kind::Int | Kind::Uint, _) if self.chance(50) => {
                format!("{place} {} {};", self.pick(&["+=", "-=", "*=", "^=", "|="]), self.operand(&ty, 3))
            }
            Type::Numbers(..) | Type::Matrix(..) => format!("{place} = {};", self.operand(&ty, 3)),
            _ => {
                let value = self.initializer(&ty, 2);
                let copy = if value.starts_with('{') { self.declare(ty, &value, true) } else { value };
                format!("{place} = {copy};")
            }
        };
        self.line(line);
    }

    fn call_statement(&mut self) {
        let results: Vec<_> = self.functions.iter().map(|function| function.result.clone()).collect();
        let call = (!results.is_empty()).then(|| self.pick(&results)).and_then(|ty| Some((self.call(&ty, 2)?, ty)));
        let Some((call, ty)) = call else { return self.assignment() };
        let name = self.declare(ty.clone(), &call, true);
        self.record(&name, &ty);
    }

    fn record_any(&mut self) {
        let variables = self.variables.clone();
        let Variable { name, ty, .. } = self.pick(&variables);
        self.record(&name, &ty);
    }

    /// Mixes a few of the scalars of a value into the result.
    pub fn record(&mut self, value: &str, ty: &Type) {
        let parts = self.parts(ty);
        if parts.is_empty() {
            let signed = self.construct(&Type::Numbers(Kind::Int, 1), &[value.into()]);
            return self.line(format!("hash = hash * 31u + {};", self.construct(&UINT, &[signed])));
        }
        for _ in 0..2 {
            let index = self.below(parts.len() as u32) as usize;
            let part =
                if matches!(ty, Type::Struct(_)) { format!("{value}.m{index}") } else { format!("{value}[{index}]") };
            self.record(&part, &parts[index]);
        }
    }

    pub fn return_statement(&mut self) {
        let Some(ty) = self.result.clone() else { return self.line("results[own].m0 += hash; return;") };
        let value = self.initializer(&ty, 2);
        let value = if value.starts_with('{') { self.declare(ty, &value, true) } else { value };
        self.line(format!("return {value};"));
    }

    fn exit(&mut self, exits: Exits) {
        match self.below(5) {
            0 | 1 if exits.can_break => self.line("break;"),
            2 | 3 if exits.can_continue => self.line("continue;"),
            _ if self.result.is_some() || self.chance(15) => self.return_statement(),
            _ => self.record_any(),
        }
    }

    /// A condition that may call a function on the right of `&&` or `||`, where every language orders its effects.
    fn statement_condition(&mut self) -> String {
        let (condition, ty) = (self.condition(2), Type::Numbers(self.any_kind(), 1));
        match self.call(&ty, 1) {
            Some(call) => format!("({condition} {} ({call} > {}))", self.pick(&["&&", "||"]), self.literal(&ty)),
            None => condition,
        }
    }

    fn guarded_exit(&mut self, exits: Exits) {
        let condition = self.statement_condition();
        self.line(format!("if ({condition}) {{"));
        self.scope(|this| this.exit(exits));
        self.line("}");
    }

    fn branch(&mut self, exits: Exits) {
        let mut opening = "if";
        while opening == "if" || self.chance(25) {
            let condition = self.statement_condition();
            self.line(format!("{opening} ({condition}) {{"));
            self.arm(exits);
            opening = "} else if";
        }
        if self.chance(50) {
            self.line("} else {");
            self.arm(exits);
        }
        self.line("}");
    }

    fn switch(&mut self, exits: Exits) {
        let (selector, is_wgsl) = (self.expression(&UINT, 2), self.language == Language::Wgsl);
        self.line(format!("switch ({selector} % 5u) {{"));
        let mut labels = vec!["default:", "case 0u:", if is_wgsl { "case 1u, 3u:" } else { "case 1u: case 3u:" }];
        labels.truncate(1 + self.below(3) as usize);
        let turn = self.below(labels.len() as u32) as usize;
        labels.rotate_left(turn);
        for (index, label) in labels.iter().enumerate() {
            self.line(format!("{label} {{"));
            self.arm(Exits { can_break: true, ..exits });
            let falls_through = index + 1 < labels.len() && self.chance(30);
            self.line(if is_wgsl || falls_through { "}" } else { "} break;" });
        }
        self.line("}");
    }

    fn repetition(&mut self) {
        let (laps, ty) = (1 + self.below(4), Type::Numbers(self.pick(&[Kind::Int, Kind::Uint]), 1));
        let [zero, limit] = [0, laps].map(|number| self.construct(&ty, &[number.to_string()]));
        let (counter, outer) = (self.fresh_name(), self.repetitions);
        let declaration = format!("{}{} = {zero}", self.by_language("var ", "", ""), self.declarator(&counter, &ty));
        self.repetitions *= laps;
        let also = if self.chance(30) { format!(" && {}", self.statement_condition()) } else { String::new() };
        let (opening, closing) = match (self.below(4), self.language) {
            (0, _) => (format!("{declaration}; while (({counter} < {limit}){also}) {{ {counter}++;"), "}".into()),
            (1, Language::Wgsl) => (
                format!("{declaration}; loop {{"),
                format!("continuing {{ {counter}++; break if !(({counter} < {limit}){also}); }} }}"),
            ),
            (1, _) => (format!("{declaration}; do {{"), format!("}} while ((++{counter} < {limit}){also});")),
            (form, _) => {
                let hint = if form == 2 { self.by_language("", "[unroll] ", "") } else { "" };
                (format!("{hint}for ({declaration}; ({counter} < {limit}){also}; {counter}++) {{"), "}".into())
            }
        };
        self.line(opening);
        self.scope(|this| {
            this.variables.push(Variable { name: counter, ty, is_writable: false, is_local: true });
            this.statements(4, IN_LOOP);
        });
        self.line(closing);
        self.repetitions = outer;
    }
}
