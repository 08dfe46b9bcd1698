//! Checks the call graph.

use crate::lower::Lowerer;
use crate::lower::function::SignatureId;
use polyshade_base::{Arena, Order};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::Op;

impl Lowerer<'_> {
    /// Refuses recursion anywhere, and a call of an undefined function from what `main` reaches.
    pub(super) fn check_calls(&mut self, main: SignatureId) -> Outcome<()> {
        let (signatures, calls) = (&self.functions.signatures, &mut self.functions.calls);
        calls.order_by_key(|call| call.0.unwrap_or(main));
        let calls_of = |id| {
            &calls[calls.partition_point(|call| call.0.unwrap_or(main) < id)
                ..calls.partition_point(|call| call.0.unwrap_or(main) <= id)]
        };
        // `Some(true)` while a function is on the path.
        let mut states = Arena::<SignatureId, _>::filled(None, signatures.len());
        for root in [main].into_iter().chain(signatures.handles()) {
            let mut path = Vec::from_iter(states[root].is_none().then(|| (root, calls_of(root))));
            while let Some((caller, rest)) = path.last_mut() {
                states[*caller] = Some(!rest.is_empty());
                let Some(&(_, callee, span)) = rest.split_off_first() else {
                    path.pop();
                    continue;
                };
                match states[callee] {
                    _ if callee == main => bail!(span, "`main` cannot be called"),
                    Some(true) => bail!(span, "this call is recursive, which GLSL does not allow"),
                    None if root == main && signatures[callee].syntax.body.is_none() => {
                        return Err(Failure::new(span, "this function is never defined")
                            .note(signatures[callee].syntax.span, "declared here"));
                    }
                    None => path.push((callee, calls_of(callee))),
                    Some(false) => {}
                }
            }
        }
        self.stub_undefined_functions();
        Ok(())
    }

    /// Gives each function that has no body the parameters that unreachable code calls it with.
    fn stub_undefined_functions(&mut self) {
        for id in self.functions.signatures.handles() {
            let signature = &self.functions.signatures[id];
            if signature.syntax.body.is_some() {
                continue;
            }
            let (parameters, result, function) = (signature.parameters.clone(), signature.result, signature.id);
            let outer = std::mem::take(&mut self.builder.draft);
            for parameter in parameters
                .into_iter()
                .filter(|_| self.functions.calls.iter().any(|call| call.1 == id))
                .collect::<Vec<_>>()
            {
                let ty = self.passed_type(parameter, parameter.ty);
                self.builder.emit(Op::Parameter, ty, &[]);
            }
            self.builder.module.functions[function].code = self.builder.finish(result);
            self.builder.draft = outer;
        }
    }
}
