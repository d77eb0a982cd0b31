//! Everything that a function author needs.

pub use velox_macros::{CustomType, Row, aggregate, table_function, udf, vector_udf, window};

pub use crate::function::CallSite;
pub use crate::function::argument::{Column, Each, Lambda};
pub use crate::function::argument::{Const, Local, Prepared, Setup, Shared, Variadic};
pub use crate::function::mapping::{
    Any, AnyRow, Array, ArrayWriter, BinaryWriter, Comparable, Entries, Items, Key, Map, MapWriter, Orderable,
    OwnedAny, OwnedComparable, OwnedOrderable, P1, P2, P3, P4, P5, P6, S1, S2, S3, S4, S5, S6, StringWriter, T1, T2,
    T3, T4, T5, T6, T7, Writer as _, written,
};
pub use crate::function::mapping::{Codec, Displayed, Opaque};
pub use crate::function::mapping::{Number, Value};
pub use crate::function::scalar::Values;
pub use crate::function::window::{Frames, NullTreatment, Partition, Peers, WindowColumn};
pub use crate::register_codec;
pub use crate::value::number::{
    AnyDecimal, ArithmeticError, Decimal, DecimalError, DecimalType, DivisionByZero, Divisor, Integer, Overflow,
    Rounding,
};
pub use crate::value::time::{
    Date, DateUnit, IntervalDayTime, IntervalYearMonth, Time, TimeError, TimeUnit, Timestamp, Zone, ZonedTimestamp,
};
pub use crate::value::{Json, Uuid};
