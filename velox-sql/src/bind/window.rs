//! `OVER` and named windows.

use sqlparser::ast::{
    self, Ident, NamedWindowDefinition, NamedWindowExpr, NullTreatment, OrderByExpr, WindowFrame, WindowFrameBound,
    WindowFrameUnits, WindowSpec, WindowType,
};
use velox_core::exec::{Frame, FrameBound, FrameUnits, WindowCall};
use velox_core::expr::Expr;
use velox_core::function::{BoundCall, FunctionKind};

use super::block::{Block, Context, Slot};
use super::call::CallSyntax;
use super::correlation::Enclosing;
use super::scope::{no_such, same_name};
use super::stage::{Order, Stage, check_comparable};
use crate::syntax::{At, Bound, invalid, refuse_any};

pub(super) struct Window {
    name: String,
    function: BoundCall,
    args: Vec<Expr>,
    filter: Option<Expr>,
    ignore_nulls: bool,
    partition: Vec<Expr>,
    order: Vec<Order>,
    /// Its offsets are positions in `offsets`.
    frame: Frame,
    offsets: Vec<Expr>,
}

/// A window with the parts that it inherits filled in.
#[derive(Clone, Copy, Default)]
struct Clauses<'t> {
    partition: &'t [ast::Expr],
    order: &'t [OrderByExpr],
    frame: Option<&'t WindowFrame>,
}

impl Block<'_> {
    /// Checks the definitions of the `WINDOW` clause, whether or not they are used.
    pub fn check_named_windows(&self) -> Bound<()> {
        for (index, NamedWindowDefinition(name, _)) in self.named_windows.iter().enumerate() {
            if self.named_windows[..index].iter().any(|earlier| same_name(&earlier.0.value, &name.value)) {
                return Err(invalid(format!("window `{}` is defined twice", name.value), name));
            }
            let Clauses { partition, order, frame: _ } = named(name, self.named_windows)?;
            // What an unused window reads of an enclosing query is no parameter.
            let enclosing = self.enclosing.map(|outer| Enclosing { parameters: Default::default(), ..*outer });
            let mut unused = Block::new(self.env, self.scope);
            unused.enclosing = enclosing.as_ref();
            unused.results("a window").bind_all(partition)?;
            unused.results("a window").order(order)?;
        }
        Ok(())
    }
}

/// A definition may build only on those before it.
fn named<'t>(name: &Ident, definitions: &'t [NamedWindowDefinition]) -> Bound<Clauses<'t>> {
    let index = definitions.iter().position(|definition| same_name(&definition.0.value, &name.value));
    let index = index
        .ok_or_else(|| no_such("window", name, definitions.iter().map(|definition| definition.0.value.as_str())))?;
    stacker::maybe_grow(64 << 10, 1 << 20, || match &definitions[index].1 {
        NamedWindowExpr::NamedWindow(base) => named(base, &definitions[..index]),
        NamedWindowExpr::WindowSpec(spec) => inherit(spec, &definitions[..index]),
    })
}

fn inherit<'t>(spec: &'t WindowSpec, definitions: &'t [NamedWindowDefinition]) -> Bound<Clauses<'t>> {
    let WindowSpec { window_name, partition_by, order_by, window_frame } = spec;
    let own = Clauses { partition: partition_by, order: order_by, frame: window_frame.as_ref() };
    let Some(name) = window_name else {
        return Ok(own);
    };
    let base = named(name, definitions)?;
    let adds_order = !own.order.is_empty();
    if !own.partition.is_empty()
        || adds_order && !base.order.is_empty()
        || base.frame.is_some() && (adds_order || own.frame.is_some())
    {
        return Err(invalid(
            format!("a window that builds on `{}` may only add the ORDER BY or frame that it lacks", name.value),
            name,
        ));
    }
    Ok(Clauses { order: if adds_order { own.order } else { base.order }, frame: own.frame.or(base.frame), ..base })
}

impl Context<'_> {
    pub fn window(self, call: &CallSyntax, over: &WindowType) -> Bound<Expr> {
        self.check_allowed(self.allows_windows, "a window function", call)?;
        let (name, function) = (call.name, &call.function);
        let planner = self.block.env.planner;
        let kind = [FunctionKind::Window, FunctionKind::Aggregate]
            .into_iter()
            .find(|kind| planner.registry.has(function, *kind));
        match kind {
            Some(FunctionKind::Aggregate) => {
                let refused = [
                    (call.distinct, "DISTINCT with OVER"),
                    (!call.order.is_empty(), "ORDER BY among the arguments of a call with OVER"),
                    (call.nulls.is_some(), "IGNORE NULLS or RESPECT NULLS on an aggregate"),
                ];
                refuse_any(&refused, name)?;
            }
            None if planner.kind_of(function).is_some() => {
                return Err(invalid(
                    format!("OVER is for aggregate and window functions, and `{function}` is neither"),
                    name,
                ));
            }
            None => {}
            Some(_) => call.check_plain()?,
        }
        let clauses = match over {
            WindowType::NamedWindow(name) => named(name, self.block.named_windows)?,
            WindowType::WindowSpec(spec) => inherit(spec, self.block.named_windows)?,
        };
        let inside = Context { clause: "a window", allows_windows: false, outputs_first: false, outputs: &[], ..self };
        let (function, args) = inside.resolve(call, kind.unwrap_or(FunctionKind::Window))?;
        let partition = inside.bind_all(clauses.partition)?;
        partition
            .iter()
            .zip(clauses.partition)
            .try_for_each(|(key, place)| check_comparable(key.ty(), "PARTITION BY", place))?;
        let mut offsets = Vec::new();
        let window = Window {
            name: call.function.clone(),
            args,
            filter: inside.filter_of(call)?,
            ignore_nulls: call.nulls == Some(NullTreatment::IgnoreNulls),
            partition,
            order: inside.order(clauses.order)?,
            frame: clauses.frame.map_or(Ok(Frame::default()), |frame| inside.frame(frame, &mut offsets))?,
            offsets,
            function,
        };
        let ty = window.function.return_type.clone();
        Ok(self.block.add(Slot::Window(window), ty, name))
    }

    fn frame(self, frame: &WindowFrame, offsets: &mut Vec<Expr>) -> Bound<Frame> {
        let WindowFrame { units, start_bound, end_bound } = frame;
        let mut offset = |expr: &ast::Expr| -> Bound<usize> {
            offsets.push(self.bind(expr)?);
            Ok(offsets.len() - 1)
        };
        let mut bound = |bound: &WindowFrameBound| -> Bound<FrameBound> {
            Ok(match bound {
                WindowFrameBound::Preceding(None) => FrameBound::UnboundedPreceding,
                WindowFrameBound::Preceding(Some(expr)) => FrameBound::Preceding(offset(expr)?),
                WindowFrameBound::CurrentRow => FrameBound::CurrentRow,
                WindowFrameBound::Following(Some(expr)) => FrameBound::Following(offset(expr)?),
                WindowFrameBound::Following(None) => FrameBound::UnboundedFollowing,
            })
        };
        let units = match units {
            WindowFrameUnits::Rows => FrameUnits::Rows,
            WindowFrameUnits::Range => FrameUnits::Range,
            WindowFrameUnits::Groups => FrameUnits::Groups,
        };
        Ok(Frame {
            units,
            start: bound(start_bound)?,
            end: bound(end_bound.as_ref().unwrap_or(&WindowFrameBound::CurrentRow))?,
        })
    }
}

impl Stage<'_> {
    /// Computes the block's windows, with one operator for those that partition and sort alike.
    pub fn windows(&mut self) -> Bound<()> {
        let slots = self.block.slots();
        let windows = slots.iter().filter_map(|(number, slot)| match &**slot {
            Slot::Window(window) => Some((*number, window)),
            _ => None,
        });
        let mut remaining: Vec<(usize, &Window)> = windows.collect();
        while let Some(&(number, first)) = remaining.first() {
            let is_alike =
                |(_, other): &(usize, &Window)| other.partition == first.partition && other.order == first.order;
            let (alike, others): (Vec<_>, Vec<_>) = remaining.into_iter().partition(is_alike);
            self.window(&alike).at(&self.block.place_of(number))?;
            remaining = others;
        }
        Ok(())
    }

    fn window(&mut self, windows: &[(usize, &Window)]) -> Bound<()> {
        let partition = Vec::from_iter(self.block.number().into_iter().chain(windows[0].1.partition.iter().cloned()));
        let mut operands = self.operands();
        let partition = operands.add_all(&partition)?;
        let order = operands.add_order(&windows[0].1.order)?;
        let mut inputs = Vec::new();
        for (_, Window { args, filter, offsets, .. }) in windows {
            let args = args.iter().map(|arg| operands.add_filtered(arg, filter.as_ref())).collect::<Bound<Vec<_>>>()?;
            inputs.push((
                args,
                filter.as_ref().map(|filter| operands.add(filter)).transpose()?,
                operands.add_all(offsets)?,
            ));
        }
        let positions = operands.finish()?;
        let calls = windows.iter().zip(inputs).map(|((_, window), (args, filter, offsets))| {
            let mut frame = window.frame;
            for bound in [&mut frame.start, &mut frame.end] {
                if let FrameBound::Preceding(offset) | FrameBound::Following(offset) = bound {
                    *offset = positions.of(offsets[*offset]);
                }
            }
            let (name, call) = (window.name.clone(), positions.call(&window.function, &args));
            WindowCall {
                is_rank: args.is_empty() && matches!(&*name, "rank" | "row_number"),
                name,
                call,
                frame,
                ignore_nulls: window.ignore_nulls,
                filter: filter.map(|filter| positions.of(filter)),
            }
        });
        let first = self.width();
        self.plan = self.plan.clone().window(positions.all(&partition), positions.order(&order), calls.collect())?;
        windows.iter().zip(first..).for_each(|((slot, _), position)| self.place(*slot, position));
        Ok(())
    }
}
