//! Checks regions, their exits, and where each value is visible.

use polyshade_base::{HashSet, limits};

use super::operations::{Use, is_integer};
use super::{Check, require};
use crate::{Code, Op, Type, Value};

/// Where a region's markers are.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// The `Else` or `Continuing`, or zero.
    divider: u32,
    end: u32,
}

struct Open {
    region: usize,
    /// The arm around the region.
    outer_arm: u32,
    /// The innermost loop whose continuing arm is around the region.
    outer_fence: Option<usize>,
    first_continue: u32,
    defaults: u32,
}

/// The state of a walk through one function. An arm is named by the index after the marker that starts it.
#[derive(Default)]
pub(super) struct Flow {
    extents: Vec<Extent>,
    /// The arm of each instruction so far.
    arms: Vec<u32>,
    /// For each arm, the index below which its values are visible.
    visible_below: Vec<u32>,
    arm: u32,
    open: Vec<Open>,
    /// The innermost loop whose continuing arm is open.
    fence: Option<usize>,
    selectors: HashSet<(usize, Value)>,
}

impl Flow {
    /// Starts on `code`, and checks the order of its markers and terminators.
    pub fn start(&mut self, code: &Code) -> Result<(), (usize, &'static str)> {
        self.extents.clear();
        self.extents.resize(code.len(), Extent::default());
        self.visible_below.clear();
        self.visible_below.resize(code.len() + 1, u32::MAX);
        self.arms.clear();
        self.selectors.clear();
        self.arm = 0;
        let (mut open, mut previous) = (Vec::new(), Op::Parameter);
        for (index, instruction) in code.instructions().iter().enumerate() {
            self.order(code, index, previous, &mut open).map_err(|rule| (index, rule))?;
            previous = instruction.op;
        }
        let is_ended = open.is_empty() && previous.is_terminator();
        require(is_ended, "a function ends in a terminator, outside all regions").map_err(|rule| (code.len() - 1, rule))
    }

    #[inline]
    fn order(&mut self, code: &Code, index: usize, previous: Op, open: &mut Vec<usize>) -> Check {
        let op = code[index].op;
        let ends_arm = op.divides_region() || op == Op::End;
        require(ends_arm || !previous.is_terminator(), "it follows a terminator")?;
        require(previous != Op::Switch || op == Op::Case, "a switch starts with a case")?;
        require(previous != Op::Fallthrough || op == Op::Case, "a case must follow `fallthrough`")?;
        match op {
            Op::Parameter => require(previous == Op::Parameter, "parameters come first"),
            Op::Phi => require(matches!(previous, Op::Phi | Op::Loop | Op::Continuing | Op::End), "no exit leads here"),
            Op::If | Op::Loop | Op::Switch | Op::Block => {
                open.push(index);
                require(open.len() <= limits::REGION_DEPTH + 3, "control flow is nested too deeply")
            }
            Op::Else | Op::Continuing => {
                let owner = if op == Op::Else { Op::If } else { Op::Loop };
                let &region =
                    open.last().filter(|&&region| code[region].op == owner).ok_or("its region is not open")?;
                require(std::mem::replace(&mut self.extents[region].divider, index as u32) == 0, "it occurs twice")
            }
            Op::Case => require(open.last().is_some_and(|&region| code[region].op == Op::Switch), "no switch is open"),
            Op::End => open.pop().map(|region| self.extents[region].end = index as u32).ok_or("no region is open"),
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn is_visible(&self, index: usize) -> bool {
        self.arms.get(index).is_some_and(|&arm| (index as u32) < self.visible_below[arm as usize])
    }

    /// Passes an instruction that is no marker.
    #[inline]
    pub fn advance(&mut self) {
        self.arms.push(self.arm);
    }

    /// Checks and passes a marker, a phi, a parameter or a terminator.
    pub fn control(&mut self, code: &Code, it: Use, result: Type) -> Check {
        let index = self.arms.len();
        self.advance();
        require((it.ty != Type::VOID) == matches!(it.op, Op::Phi | Op::Parameter), "its result has the wrong type")?;
        match it.op {
            Op::If => require(it.types == [Type::BOOL], "it takes one `bool`")?,
            Op::Switch => require(matches!(*it.types, [ty] if is_integer(ty)), "it takes one integer")?,
            Op::Loop => carries(code, index, it.types)?,
            Op::Case => self.case(code, it)?,
            Op::Break | Op::Continue | Op::Repeat | Op::BreakIf => self.exit(code, index, it)?,
            Op::Return => {
                let is_right = if result == Type::VOID { it.types.is_empty() } else { it.types == [result] };
                require(is_right, "it must give a value of the function's type")?
            }
            Op::RawTerminator => it.raw()?,
            _ => require(it.operands.is_empty(), "it takes no operands")?,
        }
        if matches!(it.op, Op::Return | Op::Terminate | Op::RawTerminator) {
            require(self.fence.is_none(), "a continuing arm is left only at its end")?;
        }
        if it.op.opens_region() {
            let (outer_arm, outer_fence) = (self.arm, self.fence);
            self.open.push(Open { region: index, outer_arm, outer_fence, first_continue: u32::MAX, defaults: 0 });
            self.arm = index as u32 + 1;
        } else if it.op.divides_region() || it.op == Op::End {
            self.end_arm(code, index)?;
        }
        Ok(())
    }

    fn innermost(&mut self) -> &mut Open {
        self.open.last_mut().expect("the markers are in order")
    }

    fn case(&mut self, code: &Code, it: Use) -> Check {
        let region = self.innermost().region;
        let selector = it.module.type_of(code, code.operands_at(region)[0]);
        require((1..=limits::CASE_SELECTORS).contains(&it.operands.len()), "it has no values, or too many")?;
        for (&value, &ty) in it.operands.iter().zip(it.types) {
            let fits = ty == selector && it.module.integer(value).is_some();
            require(fits || value == Value::NONE, "its values must be constants of the selector's type")?;
            require(self.selectors.insert((region, value)), "a value occurs twice in the switch")?;
            self.innermost().defaults += u32::from(value == Value::NONE);
        }
        Ok(())
    }

    fn exit(&mut self, code: &Code, index: usize, it: Use) -> Check {
        let region = it.operands.first().and_then(|region| region.as_local()).ok_or("it must name a region")?;
        let at = self.open.binary_search_by_key(&region, |open| open.region).map_err(|_| "it is not in its region")?;
        let (Extent { divider, end }, values) = (self.extents[region], &it.types[1..]);
        if matches!(it.op, Op::Repeat | Op::BreakIf) {
            require(self.fence == Some(region) && at + 1 == self.open.len(), "it must end a continuing arm")?;
            if it.op == Op::Repeat {
                return carries(code, region, values);
            }
            let [Type::BOOL, ref values @ ..] = *values else { return Err("it takes a `bool`") };
            let (next, after) = values.split_at(code.operands_at(region).len().min(values.len()));
            return carries(code, region, next).and(carries(code, end as usize, after));
        }
        require(self.fence.is_none_or(|fence| fence < region), "a continuing arm is left only at its end")?;
        if it.op == Op::Break {
            return carries(code, end as usize, values);
        }
        require(code[region].op == Op::Loop, "only a loop continues")?;
        self.open[at].first_continue = self.open[at].first_continue.min(index as u32);
        carries(code, if divider == 0 { region } else { divider as usize }, values)
    }

    fn end_arm(&mut self, code: &Code, index: usize) -> Check {
        const LOST: &str = "an arm ends without the values that the phis after it need";
        let &mut Open { region, outer_arm, outer_fence, first_continue, defaults } = self.innermost();
        let (op, Extent { divider, end }) = (code[index].op, self.extents[region]);
        if !code[index - 1].op.is_terminator() && code[index - 1].op != Op::Switch {
            let marker = match code[region].op {
                Op::Loop if op == Op::Continuing => index,
                Op::Loop => region,
                _ => end as usize,
            };
            carries(code, marker, &[]).map_err(|_| LOST)?;
        }
        self.visible_below[self.arm as usize] = if op == Op::Continuing { first_continue } else { 0 };
        self.arm = index as u32 + 1;
        if op == Op::Continuing {
            self.fence = Some(region);
        } else if op == Op::End {
            self.visible_below[region + 1] = 0;
            (self.arm, self.fence) = (outer_arm, outer_fence);
            self.open.pop();
            require(code[region].op != Op::Switch || defaults == 1, "a switch has one default")?;
            if code[region].op == Op::If && divider == 0 {
                carries(code, index, &[]).map_err(|_| LOST)?;
            }
        }
        Ok(())
    }
}

/// Checks that values of these `types` fit the phis after `marker`.
fn carries(code: &Code, marker: usize, types: &[Type]) -> Check {
    let phis = code.instructions()[marker + 1..].iter().take_while(|next| next.op == Op::Phi);
    require(phis.map(|phi| phi.ty).eq(types.iter().copied()), "its values do not fit the phis that they go to")
}
