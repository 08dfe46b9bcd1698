//! Generates expressions. None is constant as a whole, since WGSL refuses some constants that it would compute.

use polyshade::Language;

use super::program::{EDGES, FLOAT_BOUND, Generator, Variable};
use super::types::{Kind, Type, UINT};

/// How many statements one call of a function may run.
const COST: u32 = 600;

impl Generator {
    pub fn literal(&mut self, ty: &Type) -> String {
        let word = if self.chance(50) { self.pick(&EDGES) } else { self.below(12) };
        match *ty {
            Type::Numbers(Kind::Uint, 1) => format!("{word}u"),
            Type::Numbers(Kind::Int, 1) if word == 0x8000_0000 => format!("{}(-2147483647 - 1)", self.spell(ty)),
            Type::Numbers(Kind::Int, 1) => format!("{}({})", self.spell(ty), word as i32),
            Type::Numbers(Kind::Float, 1) => format!("({}.0f)", (word % 13) as i32 - 4),
            _ => {
                let parts: Vec<_> = self.parts(ty).iter().map(|part| self.literal(part)).collect();
                self.construct(ty, &parts)
            }
        }
    }

    /// `number`, spelled as a scalar or vector of `ty`.
    fn constant(&self, ty: &Type, number: i32) -> String {
        let Type::Numbers(_, size) = *ty else { unreachable!("a constant is a scalar or a vector") };
        self.construct(ty, &vec![number.to_string(); size as usize])
    }

    /// A variable, or a part of one, that has the type `ty`.
    pub fn place(
        &mut self,
        ty: &Type,
        depth: u32,
        is_allowed: impl Fn(&Variable) -> bool,
    ) -> Option<(String, Variable)> {
        let candidates: Vec<_> =
            self.variables.iter().filter(|it| is_allowed(it) && self.holds(&it.ty, ty)).cloned().collect();
        let root = (!candidates.is_empty()).then(|| self.pick(&candidates))?;
        let (mut text, mut whole) = (root.name.clone(), root.ty.clone());
        while whole != *ty {
            let parts = self.parts(&whole);
            let leading: Vec<_> = (0..parts.len()).filter(|&index| self.holds(&parts[index], ty)).collect();
            let index = self.pick(&leading);
            text += &match whole {
                Type::Struct(_) => format!(".m{index}"),
                _ if depth > 0 && self.chance(35) => {
                    format!("[{} % {}u]", self.expression(&UINT, depth - 1), parts.len())
                }
                Type::Numbers(..) => format!(".{}", &"xyzw"[index..=index]),
                _ => format!("[{index}]"),
            };
            whole = parts[index].clone();
        }
        Some((text, root))
    }

    /// An initializer, which unlike an expression can be had for any type.
    pub fn initializer(&mut self, ty: &Type, depth: u32) -> String {
        if matches!(ty, Type::Numbers(..) | Type::Matrix(..)) {
            return self.expression(ty, depth);
        }
        match self.place(ty, depth, |_| true) {
            Some((place, _)) if self.chance(70) => place,
            _ => {
                let parts: Vec<_> =
                    self.parts(ty).iter().map(|part| self.initializer(part, depth.saturating_sub(1))).collect();
                self.construct(ty, &parts)
            }
        }
    }

    /// A scalar, a vector or a matrix.
    pub fn expression(&mut self, ty: &Type, depth: u32) -> String {
        if (depth == 0 || self.chance(20))
            && let Some((place, _)) = self.place(ty, depth, |_| true)
        {
            return place;
        }
        // Only WGSL says in which order the effects within an expression happen.
        if depth > 0
            && self.language == Language::Wgsl
            && self.chance(12)
            && let Some(call) = self.call(ty, depth - 1)
        {
            return call;
        }
        let inner = depth.saturating_sub(1);
        match *ty {
            Type::Numbers(Kind::Uint, 1) if depth == 0 || self.chance(10) => {
                format!("edges[own + {}u]", self.below(12))
            }
            Type::Numbers(kind, size) if depth > 0 && self.chance(70) => match kind {
                Kind::Float => self.float(size, inner),
                _ => self.integer(kind, size, inner),
            },
            Type::Numbers(kind, size) if size == 1 || depth > 0 && self.chance(50) => {
                self.rearranged(kind, size, depth)
            }
            Type::Matrix(count, size) if depth > 0 && self.chance(40) => {
                format!("transpose({})", self.expression(&Type::Matrix(size, count), inner))
            }
            _ => {
                let parts: Vec<_> = self.parts(ty).iter().map(|part| self.expression(part, inner.min(1))).collect();
                self.construct(ty, &parts)
            }
        }
    }

    /// A conversion, a swizzle or a selection.
    fn rearranged(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        let (ty, inner) = (Type::Numbers(kind, size), depth.saturating_sub(1));
        match if depth == 0 { 0 } else { self.below(3) } {
            0 => {
                let source = if depth == 0 { Kind::Uint } else { self.any_kind() };
                let from = Type::Numbers(source, size);
                let value = self.expression(&from, inner);
                let value = match (source, kind) {
                    (Kind::Int | Kind::Uint, Kind::Float) => format!("{value} & {}", self.constant(&from, 15)),
                    (Kind::Float, Kind::Uint) => format!("abs({value})"),
                    _ => value,
                };
                self.construct(&ty, &[value])
            }
            1 => {
                let from = 2 + self.below(3);
                let letters: String = (0..size).map(|_| ['x', 'y', 'z', 'w'][self.below(from) as usize]).collect();
                format!("{}.{letters}", self.expression(&Type::Numbers(kind, from), inner))
            }
            _ => {
                let (condition, yes, no) =
                    (self.condition(inner), self.expression(&ty, inner), self.operand(&ty, inner));
                if self.language == Language::Wgsl {
                    format!("select({no}, {yes}, {condition})")
                } else {
                    format!("({condition} ? {yes} : {no})")
                }
            }
        }
    }

    pub fn operand(&mut self, ty: &Type, depth: u32) -> String {
        if self.chance(35) { self.literal(ty) } else { self.expression(ty, depth) }
    }

    fn integer(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        let (ty, is_wgsl) = (Type::Numbers(kind, size), self.language == Language::Wgsl);
        let left = self.expression(&ty, depth);
        match self.below(12) {
            0 | 1 => {
                let (right, operator) = (self.expression(&ty, depth), self.pick(&["/", "%"]));
                let [mask, one, positive] = [0xff, 1, i32::MAX].map(|number| self.constant(&ty, number));
                match self.language {
                    Language::Wgsl => format!("({left} {operator} {right})"),
                    Language::Glsl if operator == "%" => {
                        format!("(({left} & {positive}) % (({right} & {mask}) + {one}))")
                    }
                    _ => format!("({left} {operator} (({right} & {mask}) + {one}))"),
                }
            }
            2 | 3 => {
                let counts = Type::Numbers(Kind::Uint, size);
                let (count, operator) = (self.expression(&counts, depth), self.pick(&["<<", ">>"]));
                let count = if self.language == Language::Glsl {
                    format!("({count} & {})", self.constant(&counts, 31))
                } else {
                    count
                };
                format!("({left} {operator} {count})")
            }
            4 => format!("({}{left})", if kind == Kind::Int { self.pick(&["~", "-"]) } else { "~" }),
            5 => format!("{}({left}, {})", self.pick(&["min", "max"]), self.operand(&ty, depth)),
            6 if is_wgsl => {
                let names = [
                    "countOneBits",
                    "reverseBits",
                    "firstLeadingBit",
                    "firstTrailingBit",
                    "countLeadingZeros",
                    "countTrailingZeros",
                    "abs",
                ];
                format!("{}({left})", self.pick(&names))
            }
            6 if kind == Kind::Uint => {
                let names = self.by_language(
                    [""; 3],
                    ["countbits", "reversebits", "firstbitlow"],
                    ["bitCount", "bitfieldReverse", "findMSB"],
                );
                let call = format!("{}({left})", self.pick(&names));
                self.construct(&ty, &[call])
            }
            7 if is_wgsl => {
                format!("extractBits({left}, {}, {})", self.expression(&UINT, depth), self.operand(&UINT, depth))
            }
            _ => format!("({left} {} {})", self.pick(&["+", "+", "-", "*", "&", "|", "^"]), self.operand(&ty, depth)),
        }
    }

    /// Whole numbers within the bound give exact results, which are then brought back within it.
    fn float(&mut self, size: u32, depth: u32) -> String {
        let (ty, other) = (Type::Numbers(Kind::Float, size), 2 + self.below(3));
        let (vector, is_hlsl) = (Type::Numbers(Kind::Float, other), self.language == Language::Hlsl);
        let product = |left: String, right: String| {
            if is_hlsl { format!("mul({right}, {left})") } else { format!("({left} * {right})") }
        };
        let value = match self.below(8) {
            0 | 1 if size == 1 => format!("dot({}, {})", self.expression(&vector, depth), self.operand(&vector, depth)),
            0 => product(self.expression(&Type::Matrix(other, size), depth), self.expression(&vector, depth)),
            1 => product(self.expression(&vector, depth), self.expression(&Type::Matrix(size, other), depth)),
            // Mesa cannot compile the product of two transposes that are not square.
            2 if size > 1 => {
                product(self.expression(&Type::Matrix(other, size), depth), self.expression(&Type::Matrix(2, other), 0))
                    + "[1]"
            }
            3 => return format!("({}({}))", self.pick(&["abs", "floor", "-"]), self.expression(&ty, depth)),
            4 => {
                return format!(
                    "{}({}, {})",
                    self.pick(&["min", "max", "step"]),
                    self.expression(&ty, depth),
                    self.operand(&ty, depth)
                );
            }
            _ => {
                format!("{} {} {}", self.expression(&ty, depth), self.pick(&["+", "-", "*"]), self.operand(&ty, depth))
            }
        };
        format!(
            "clamp({value}, {}, {})",
            self.constant(&ty, -(FLOAT_BOUND as i32)),
            self.constant(&ty, FLOAT_BOUND as i32)
        )
    }

    pub fn condition(&mut self, depth: u32) -> String {
        let (kind, inner) = (self.any_kind(), depth.saturating_sub(1));
        let comparisons =
            [("<", "lessThan"), (">=", "greaterThanEqual"), ("==", "equal"), ("!=", "notEqual"), (">", "greaterThan")];
        let (operator, function) = self.pick(&comparisons);
        match self.below(if depth == 0 { 5 } else { 9 }) {
            0 => format!("(({} & {}u) == 0u)", self.expression(&UINT, inner), self.pick(&[1, 2, 3])),
            1..5 => {
                let ty = Type::Numbers(kind, 1);
                format!("({} {operator} {})", self.expression(&ty, inner), self.operand(&ty, inner))
            }
            5 => format!("(!{})", self.condition(inner)),
            6 => {
                let ty = Type::Numbers(kind, 2 + self.below(3));
                let (left, right, reduction) =
                    (self.expression(&ty, inner), self.operand(&ty, inner), self.pick(&["all", "any"]));
                let lanes = if self.language == Language::Glsl {
                    format!("{function}({left}, {right})")
                } else {
                    format!("({left} {operator} {right})")
                };
                format!("{reduction}({lanes})")
            }
            _ => format!("({} {} {})", self.condition(inner), self.pick(&["&&", "||"]), self.condition(inner)),
        }
    }

    /// A call of a function that gives `ty`, if one can be afforded and given arguments that do not alias.
    pub fn call(&mut self, ty: &Type, depth: u32) -> Option<String> {
        let fits = |&index: &usize| {
            self.functions[index].result == *ty && self.cost + self.repetitions * self.functions[index].cost < COST
        };
        let candidates: Vec<_> = (0..self.functions.len()).filter(fits).collect();
        let index = (!candidates.is_empty()).then(|| self.pick(&candidates))?;
        let (function, mut arguments, mut lent) = (self.functions[index].clone(), Vec::new(), Vec::new());
        self.cost += self.repetitions * function.cost;
        for (ty, is_shared) in &function.parameters {
            arguments.push(if *is_shared {
                // WGSL has no pointer to a component, and only there is an index fixed before the call.
                let is_whole = |it: &Variable| it.ty == *ty || !matches!(ty, Type::Numbers(_, 1));
                let index_depth = if self.language == Language::Wgsl { depth } else { 0 };
                let (place, root) = self.place(ty, index_depth, |it| {
                    it.is_local && it.is_writable && is_whole(it) && !lent.contains(&it.name)
                })?;
                lent.push(root.name);
                format!("{}{place}", self.by_language("&", "", ""))
            } else if matches!(ty, Type::Struct(_)) {
                self.place(ty, depth, |_| true)?.0
            } else {
                self.operand(ty, depth)
            });
        }
        Some(format!("f{index}({})", arguments.join(", ")))
    }
}
