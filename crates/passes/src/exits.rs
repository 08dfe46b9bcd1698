//! Lowers the exits that a target cannot spell.
//!
//! A `Block`, and an `If` that is left from deep inside, go into a switch with only a default case, which any target
//! can break from. An exit that must cross other loops or switches sets a flag and breaks from the innermost. After
//! each of them, a test of the flag carries the exit on.

use polyshade_base::{Diagnostic, HashMap, limits};
use polyshade_ir::{Code, Op, Rewriter, Source, Type, Value};

use crate::Program;

/// Which exits from inside a switch a target can spell. No target leaves two loops, or two switches, at once.
#[derive(Clone, Copy, Debug)]
pub struct Exits {
    /// Breaking from the loop around it.
    pub break_loop: bool,
    /// Continuing the loop around it.
    pub continue_loop: bool,
    /// Continuing the loop around it where that ends in `BreakIf`, which C-like targets spell at each `continue`.
    pub continue_to_test: bool,
}

impl Exits {
    /// SPIR-V's rules.
    pub const SPIRV: Self = Self { break_loop: true, continue_loop: true, continue_to_test: true };
}

/// Where an exit goes: its opcode, and the index of its region.
type Destination = (Op, usize);

#[derive(Default)]
struct Region {
    /// An `If` that goes into a switch.
    is_wrapped: bool,
    ends_in_test: bool,
    /// The types of the values that a `Break` carries.
    results: Vec<Type>,
    /// The exits that cross this region by a flag.
    crossings: Vec<Destination>,
}

/// The variables of the exits to one destination.
#[derive(Default)]
struct Carrier {
    types: Vec<Type>,
    flag: Value,
    values: Vec<Value>,
}

/// Leaves only the exits that `exits` allows, and `Break` from the `If` directly around it.
pub fn lower(program: &mut Program, exits: Exits) -> Result<(), Diagnostic> {
    let mut open = Vec::new();
    program.for_each_function(|rewriter, function| {
        let code = &rewriter.module.functions[function].code;
        if is_simple(code, exits, &mut open) {
            return Ok(());
        }
        let mut lowering = Lowering::plan(rewriter.module, code, exits)?;
        rewriter.rewrite(function, |rewriter, source| lowering.visit(rewriter, source));
        Ok(())
    })?;
    program.checkpoint("lower exits");
    Ok(())
}

/// Whether every exit certainly is one that the target has.
fn is_simple(code: &Code, exits: Exits, open: &mut Vec<usize>) -> bool {
    open.clear();
    for (index, instruction) in code.instructions().iter().enumerate() {
        match instruction.op {
            Op::Block => return false,
            Op::If | Op::Loop | Op::Switch => open.push(index),
            Op::End => drop(open.pop()),
            Op::Break | Op::Continue => {
                let target = code.operands(instruction)[0].payload();
                let may_cross_switch = code[target].op == Op::Loop
                    && if instruction.op == Op::Break { exits.break_loop } else { exits.continue_to_test };
                let is_crossed_freely = |&region: &usize| match code[region].op {
                    Op::If => code[target].op != Op::If,
                    op => op == Op::Switch && may_cross_switch,
                };
                if !open.iter().rev().take_while(|&&region| region != target).all(is_crossed_freely) {
                    return false;
                }
            }
            _ => {}
        }
    }
    true
}

struct Lowering {
    exits: Exits,
    regions: HashMap<usize, Region>,
    carriers: HashMap<Destination, Carrier>,
    /// The open regions that can be broken from.
    breakable: Vec<usize>,
    open: Vec<usize>,
    /// The region whose `End` was just passed, while its phis are.
    just_left: Option<usize>,
}

impl Lowering {
    fn plan(module: &polyshade_ir::Module, code: &Code, exits: Exits) -> Result<Self, Diagnostic> {
        let (regions, carriers) = Default::default();
        let mut this = Self { exits, regions, carriers, breakable: Vec::new(), open: Vec::new(), just_left: None };
        this.find_regions(code);
        let mut depth = 0;
        for (index, instruction) in code.instructions().iter().enumerate() {
            let operands = code.operands(instruction);
            match instruction.op {
                op if op.opens_region() => {
                    this.enter(code, index);
                    // The test of a flag takes one more level.
                    depth += 1 + usize::from(this.regions[&index].is_wrapped);
                    if depth > limits::REGION_DEPTH + 1 {
                        return Err(Diagnostic::error(code.span(index), "control flow is nested too deeply"));
                    }
                }
                Op::End => {
                    let region = this.leave();
                    depth -= 1 + usize::from(this.regions[&region].is_wrapped);
                }
                op @ (Op::Break | Op::Continue) => {
                    let destination = (op, operands[0].payload());
                    let crossed = this.crossed(code, destination).to_vec();
                    if !crossed.is_empty() {
                        let types = operands[1..].iter().map(|&value| module.type_of(code, value)).collect();
                        this.carriers.insert(destination, Carrier { types, ..Carrier::default() });
                    }
                    for region in crossed {
                        let crossings = &mut this.regions.entry(region).or_default().crossings;
                        if !crossings.contains(&destination) {
                            crossings.push(destination);
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(this)
    }

    fn find_regions(&mut self, code: &Code) {
        for (index, instruction) in code.instructions().iter().enumerate() {
            let target = code.operands(instruction).first().map_or(0, |region| region.payload());
            match instruction.op {
                op if op.opens_region() => self.open.push(index),
                Op::End => {
                    let phis = code.instructions()[index + 1..].iter().take_while(|next| next.op == Op::Phi);
                    let region = self.open.pop().expect("the region is open");
                    self.regions.entry(region).or_default().results = phis.map(|phi| phi.ty).collect();
                }
                Op::BreakIf => self.regions.entry(target).or_default().ends_in_test = true,
                Op::Break if code[target].op == Op::If && self.open.last() != Some(&target) => {
                    self.regions.entry(target).or_default().is_wrapped = true;
                }
                _ => {}
            }
        }
    }

    fn enter(&mut self, code: &Code, region: usize) {
        self.open.push(region);
        if code[region].op != Op::If || self.regions[&region].is_wrapped {
            self.breakable.push(region);
        }
    }

    fn leave(&mut self) -> usize {
        let region = self.open.pop().expect("the region is open");
        self.breakable.pop_if(|innermost| *innermost == region);
        region
    }

    /// The regions, outermost first, that an exit from here must cross by a flag.
    fn crossed(&self, code: &Code, (op, target): Destination) -> &[usize] {
        let between = &self.breakable[self.breakable.partition_point(|&region| region <= target)..];
        let may_cross_switch = code[target].op == Op::Loop
            && match op {
                Op::Break => self.exits.break_loop,
                _ if self.regions[&target].ends_in_test => self.exits.continue_to_test,
                _ => self.exits.continue_loop,
            };
        let free = between.iter().take_while(|&&region| may_cross_switch && code[region].op != Op::Loop).count();
        &between[free..]
    }

    fn visit(&mut self, rewriter: &mut Rewriter, source: Source) -> Option<Value> {
        if let Some(region) = self.just_left.take_if(|_| source.op != Op::Phi) {
            self.carry_on(rewriter, source.code, region);
        }
        match source.op {
            op if op.opens_region() => Some(self.open_region(rewriter, source)),
            Op::End => {
                let region = self.leave();
                self.just_left = Some(region);
                if self.regions[&region].is_wrapped {
                    rewriter.statement(Op::End, &[]);
                    if !self.regions[&region].results.is_empty() {
                        rewriter.statement(Op::Unreachable, &[]);
                    }
                }
                None
            }
            Op::Break | Op::Continue => {
                let destination = (source.op, source.code.operands_at(source.index)[0].payload());
                let &innermost = self.crossed(source.code, destination).last()?;
                let carrier = &self.carriers[&destination];
                let raised = rewriter.bool(true);
                rewriter.store(carrier.flag, raised);
                for (&variable, &value) in carrier.values.iter().zip(&source.operands[1..]) {
                    rewriter.store(variable, value);
                }
                Some(self.break_from(rewriter, innermost))
            }
            _ => None,
        }
    }

    fn open_region(&mut self, rewriter: &mut Rewriter, source: Source) -> Value {
        for destination in self.regions[&source.index].crossings.clone() {
            if self.crossed(source.code, destination).is_empty() {
                self.declare(rewriter, destination);
            }
        }
        self.enter(source.code, source.index);
        if source.op != Op::Block && !self.regions[&source.index].is_wrapped {
            return rewriter.copy(source);
        }
        let selector = rewriter.u32(0);
        let switch = rewriter.statement(Op::Switch, &[selector]);
        rewriter.statement(Op::Case, &[Value::NONE]);
        if source.op == Op::If {
            rewriter.copy(source);
        }
        switch
    }

    /// Declares the variables of the exits to `destination`, before the outermost region that they cross.
    fn declare(&mut self, rewriter: &mut Rewriter, destination: Destination) {
        let Some(carrier) = self.carriers.get_mut(&destination) else { return };
        let lowered = rewriter.bool(false);
        carrier.flag = rewriter.variable(Type::BOOL, lowered);
        let name = rewriter.module.names.intern(if destination.0 == Op::Break { "breaking" } else { "continues" });
        rewriter.name(carrier.flag, name);
        carrier.values = carrier.types.iter().map(|&ty| rewriter.variable(ty, Value::NONE)).collect();
    }

    /// Takes the exits that have just left `region` one step further.
    fn carry_on(&self, rewriter: &mut Rewriter, code: &Code, region: usize) {
        for &destination in &self.regions[&region].crossings {
            let carrier = &self.carriers[&destination];
            let is_leaving = rewriter.load(carrier.flag);
            rewriter.statement(Op::If, &[is_leaving]);
            if let Some(&innermost) = self.crossed(code, destination).last() {
                self.break_from(rewriter, innermost);
            } else {
                let mut operands = vec![rewriter.remapped(Value::local(destination.1))];
                operands.extend(carrier.values.iter().map(|&variable| rewriter.load(variable)));
                rewriter.statement(destination.0, &operands);
            }
            rewriter.statement(Op::End, &[]);
        }
    }

    /// A `Break` whose values nothing will read.
    fn break_from(&self, rewriter: &mut Rewriter, region: usize) -> Value {
        let mut operands = vec![rewriter.remapped(Value::local(region))];
        let results = &self.regions[&region].results;
        operands.extend(results.iter().map(|&ty| Value::from(rewriter.module.constants.undefined(ty))));
        rewriter.statement(Op::Break, &operands)
    }
}
