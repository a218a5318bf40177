//! The profiler's interface: its panel, its small overlay, and the timeline of a frozen frame.

mod colours;
mod frame_plot;
mod panel;
mod table;
mod timeline;

pub(super) use self::panel::ProfilerPanel;
