//! The state of a run, and the step that hands each instruction to the file that knows its family.

use polyshade_base::{Diagnostic, Diagnostics, Span};
use polyshade_ir::eval::Numeric;
use polyshade_ir::{Code, Effect, FunctionId, Op, Type, Value};

use crate::findings::Findings;
use crate::memory::Memory;
use crate::plan::{Function, Plan};
use crate::races::{Actor, Races};
use crate::{Resource, Resources, Slot};

/// One scalar of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lane {
    pub bits: u64,
    /// Zero if it is defined. Otherwise it names, in [`Findings`], the read of uninitialized memory that it comes from.
    pub origin: u32,
}

impl Lane {
    /// A lane that no read accounts for.
    pub const UNDEFINED: Self = Self { bits: 0, origin: u32::MAX };

    #[inline]
    pub fn of(bits: u64) -> Self {
        Self { bits, origin: 0 }
    }
}

/// What all invocations share.
pub struct Shared<'r> {
    /// In the order of their slots.
    pub resources: Vec<(Slot, &'r mut Resource)>,
    pub workgroup: Memory,
    pub races: Races,
    pub findings: Findings<'r>,
    pub printed: String,
    pub steps: u64,
    /// The lanes of the value that is being made.
    pub scratch: Vec<Lane>,
}

impl<'r> Shared<'r> {
    pub fn new(plan: &Plan, resources: &'r mut Resources, diagnostics: &'r mut Diagnostics) -> Self {
        Self {
            resources: resources.iter_mut().map(|(&slot, resource)| (slot, resource)).collect(),
            workgroup: Memory::new(plan.workgroup_bytes),
            races: Races::default(),
            findings: Findings::new(diagnostics),
            printed: String::new(),
            steps: 0,
            scratch: Vec::new(),
        }
    }
}

/// A place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub function: FunctionId,
    pub at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    /// It stands at a subgroup operation or a barrier.
    Waiting,
    Finished,
}

pub struct Invocation {
    pub actor: Actor,
    pub state: State,
    pub place: Place,
    pub callers: Vec<Place>,
    pub registers: Vec<Lane>,
    pub private: Memory,
}

/// An invocation at work.
pub struct Machine<'a, 'r> {
    pub plan: &'a Plan<'a>,
    pub shared: &'a mut Shared<'r>,
    pub invocation: &'a mut Invocation,
}

/// Success, or what stops the run.
pub type Step<T = ()> = Result<T, Box<Diagnostic>>;

impl<'a> Machine<'a, '_> {
    #[inline]
    pub fn function(&self) -> &'a Function<'a> {
        self.plan.function(self.invocation.place.function)
    }

    #[inline]
    pub fn code(&self) -> &'a Code {
        self.function().outline.code
    }

    /// The place in the source of the current instruction.
    pub fn span(&self) -> Span {
        self.code().span(self.invocation.place.at)
    }

    /// The opcode, the type and the operands of the current instruction.
    #[inline]
    pub fn current(&self) -> (Op, Type, &'a [Value]) {
        let (code, at) = (self.code(), self.invocation.place.at);
        (code[at].op, code[at].ty, code.operands_at(at))
    }

    #[cold]
    pub fn stop<T>(&self, message: impl Into<String>) -> Step<T> {
        Err(Box::new(Diagnostic::error(self.span(), message)))
    }

    /// Runs up to `steps` instructions, or until it must wait.
    pub fn run(&mut self, steps: u64) -> Step {
        for _ in 0..steps {
            if self.invocation.state != State::Running {
                break;
            }
            self.shared.steps += 1;
            if self.shared.steps > self.plan.settings.step_limit {
                let message = format!("the run is still going after {} steps", self.plan.settings.step_limit);
                return Err(Box::new(
                    Diagnostic::error(self.span(), message)
                        .help("a loop may never end; if it does, raise `--step-limit`"),
                ));
            }
            self.step()?;
        }
        Ok(())
    }

    #[inline]
    fn step(&mut self) -> Step {
        let (op, ty, operands) = self.current();
        self.shared.scratch.clear();
        match op {
            _ if matches!(op.effect(), Effect::Structure | Effect::Terminates) || op == Op::Call => {
                return self.control(op, operands);
            }
            _ if (Op::SubgroupElect..=Op::QuadSwap).contains(&op)
                || matches!(op, Op::ControlBarrier | Op::WorkgroupUniformLoad) =>
            {
                self.invocation.state = State::Waiting;
                return Ok(());
            }
            Op::Variable => self.variable(ty, operands)?,
            Op::Access | Op::View | Op::ArrayLength => self.point(op, ty, operands)?,
            Op::Load => self.load(operands[0])?,
            Op::Store => self.store(operands[0], operands[1])?,
            Op::MemoryBarrier => self.shared.races.release(self.invocation.actor),
            Op::DebugPrint => self.print(operands),
            _ if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => self.atomic(op, operands)?,
            _ if (Op::Combine..=Op::ImageSamples).contains(&op) => self.image(op, ty, operands)?,
            _ => self.compute(op, ty, operands)?,
        }
        self.finish_instruction();
        Ok(())
    }

    /// Counts the moving of a large value as many steps, so that the step limit bounds time.
    #[inline]
    pub fn charge(&mut self, lanes: usize) {
        self.shared.steps += lanes as u64 / 16;
    }

    /// Makes the scratch lanes the result of the current instruction, and moves on.
    #[inline]
    pub fn finish_instruction(&mut self) {
        self.deliver(self.invocation.place.at);
        self.invocation.place.at += 1;
    }

    /// Moves the scratch lanes to the registers from those of the instruction at `index` on.
    #[inline]
    pub fn deliver(&mut self, index: usize) {
        self.charge(self.shared.scratch.len());
        let (first, lanes) = (self.function().registers[index] as usize, &mut self.shared.scratch);
        self.invocation.registers[first..][..lanes.len()].copy_from_slice(lanes);
        lanes.clear();
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.plan.module.type_of(self.code(), value)
    }

    #[inline]
    pub fn lanes(&self, value: Value) -> &[Lane] {
        lanes_of(self.plan, self.invocation, value)
    }

    /// Appends the lanes of `value` to the scratch.
    #[inline]
    pub fn push(&mut self, value: Value) {
        self.shared.scratch.extend_from_slice(lanes_of(self.plan, self.invocation, value));
    }

    /// Appends some of the lanes of `value` to the scratch.
    pub fn push_part(&mut self, value: Value, first: usize, count: usize) {
        self.shared.scratch.extend_from_slice(&lanes_of(self.plan, self.invocation, value)[first..][..count]);
    }

    #[inline]
    pub fn numeric(&self, value: Value) -> Numeric {
        let lanes = self.lanes(value);
        Numeric::from_fn(self.type_of(value), |index| lanes[index].bits)
    }

    /// The integer or `bool` that decides what happens, so that it must be defined.
    #[inline]
    pub fn decisive(&mut self, value: Value, role: &str) -> i128 {
        self.require_defined(value, role);
        self.type_of(value).scalar().map_or(0, |scalar| scalar.integer(self.lanes(value)[0].bits))
    }

    #[inline]
    pub fn require_defined(&mut self, value: Value, role: &str) {
        if let Some(origin) = self.lanes(value).iter().map(|lane| lane.origin).find(|&origin| origin != 0) {
            self.shared.findings.uninitialized(self.span(), role, origin);
        }
    }
}

#[inline]
fn lanes_of<'a>(plan: &'a Plan, invocation: &'a Invocation, value: Value) -> &'a [Lane] {
    let function = plan.function(invocation.place.function);
    let count = plan.size(plan.module.type_of(function.outline.code, value)).lanes;
    match value.as_local() {
        Some(index) => &invocation.registers[function.registers[index] as usize..][..count],
        None if value.as_global().is_some() => &plan.fixed[plan.fixed_at[&value]..][..crate::pointers::Address::LANES],
        None => plan.fixed_at.get(&value).map_or(&[], |&first| &plan.fixed[first..][..count]),
    }
}
