//! The part of a junction's card that shows its signals, and lets the user time them.

use egui::{DragValue, RichText, Ui};

use crate::app::session::Session;
use crate::app::ui::{theme, widgets};
use crate::roads::network::{Arm, Junction, JunctionId, JunctionKind, ProgramControl, SignalGroup, SignalPlan};
use crate::traffic::SignalAspect;

const TIMINGS: [(Option<ProgramControl>, &str, &str); 4] = [
    (None, "Auto", "Greens on demand, with protected turns when they are needed"),
    (Some(ProgramControl::Fixed), "Fixed", "A cycle of fixed splits, with an offset"),
    (Some(ProgramControl::Actuated), "Actuated", "Each green ends at a gap in the traffic, or at its split"),
    (Some(ProgramControl::MaxPressure), "Pressure", "The green goes to the longest queues that have room to leave"),
];

/// The compass direction in which an arm leaves its junction.
pub(super) fn compass_direction(arm: &Arm) -> &'static str {
    ["E", "NE", "N", "NW", "W", "SW", "S", "SE"]
        [(arm.outward.to_angle().to_degrees() / 45.0).round().rem_euclid(8.0) as usize]
}

pub(super) fn show(ui: &mut Ui, session: &mut Session, id: JunctionId) {
    let junction = &session.world.network().junctions[id];
    if junction.kind != JunctionKind::Signals {
        return;
    }
    widgets::section_heading(ui, "Timing");
    let edit = (!junction.phases.is_empty()).then(|| edit_plan(ui, session, junction)).flatten();
    match session.world.traffic().program_at(id) {
        Some((program, phase, elapsed_s)) => {
            if junction.phases.is_empty() {
                widgets::value_row(ui, "Program", &program.name, "The id of the scenario's traffic light");
            }
            let stage = program.stages().position(|stage| stage == phase);
            let state = stage.map_or("changing".into(), |stage| format!("stage {} for {elapsed_s:.0} s", stage + 1));
            widgets::value_row(ui, "Now", state, "The stage that has green");
            widgets::value_row(ui, "Cycle", format!("{:.0} s", program.cycle_s()), "The sum of all the splits");
        }
        None => show_usual_phases(ui, session, id),
    }
    if let Some(plan) = edit {
        let centre = junction.centre.truncate();
        session.undo.edit(&mut session.world, |edits| edits.set_signal_plan(centre, plan));
    }
}

/// Returns the junction's new plan, if the user has changed it.
fn edit_plan(ui: &mut Ui, session: &Session, junction: &Junction) -> Option<Option<SignalPlan>> {
    let edits = &session.world.scene().edits;
    let before = edits.control_lookup()(junction.centre.truncate()).and_then(|chosen| chosen.plan.clone());
    // A value that is being dragged is kept here, so that one drag makes one edit.
    let draft_id = ui.scope_id().with("draft plan");
    let draft: Option<SignalPlan> = ui.data_mut(|data| data.remove_temp(draft_id));
    let mut control = before.as_ref().map(|plan| plan.control);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (timing, label, tooltip) in TIMINGS {
            ui.selectable_value(&mut control, timing, label).on_hover_text(tooltip);
        }
    });
    let Some(control) = control else { return before.map(|_| None) };
    let mut plan = SignalPlan { control, ..draft.or(before.clone()).unwrap_or_default() };
    let mut is_dragged = false;
    let mut field = |name: &str, mut time_s: f32, range, tooltip: &str| {
        let value = DragValue::new(&mut time_s).range(range).max_decimals(0).suffix(" s").update_while_editing(false);
        is_dragged |= widgets::setting_row(ui, name, value, tooltip).dragged();
        time_s
    };
    for (stage, arms) in junction.stages().iter().enumerate().filter(|_| control != ProgramControl::MaxPressure) {
        let names: Vec<&str> = arms.iter().map(|&arm| compass_direction(&junction.arms[arm])).collect();
        let name = format!("Stage {}: {}", stage + 1, names.join(" and "));
        let split_s = field(&name, plan.split_s(stage), SignalPlan::SPLIT_RANGE_S, "Its green, amber and all-red");
        if split_s != plan.split_s(stage) {
            plan.splits_s = (0..junction.stages().len()).map(|stage| plan.split_s(stage)).collect();
            plan.splits_s[stage] = split_s;
        }
    }
    if control == ProgramControl::Fixed {
        plan.offset_s =
            field("Offset", plan.offset_s, SignalPlan::OFFSET_RANGE_S, "A time at which stage 1 turns green");
    }
    if is_dragged {
        ui.data_mut(|data| data.insert_temp(draft_id, plan.clone()));
    }
    Some(Some(plan)).filter(|plan| !is_dragged && *plan != before)
}

fn show_usual_phases(ui: &mut Ui, session: &Session, id: JunctionId) {
    let (junction, traffic) = (&session.world.network().junctions[id], session.world.traffic());
    let (current, elapsed_s) = traffic.signal_phase(id);
    ui.spacing_mut().item_spacing.y = 1.0;
    for (index, phase) in junction.phases.iter().enumerate() {
        let arms = (0..junction.arms.len()).filter(|&arm| phase.green_groups & SignalGroup::new(arm, false).bit() != 0);
        let names: Vec<&str> = arms.clone().map(|arm| compass_direction(&junction.arms[arm])).collect();
        let text = format!(
            "{}{}",
            names.join(" and "),
            if phase.is_protected_turn { " alone, if its turns find no gap" } else { "" }
        );
        let is_green = arms.clone().all(|arm| traffic.aspect(id, SignalGroup::new(arm, false)) == SignalAspect::Green);
        ui.label(match index == current {
            true if is_green => RichText::new(format!("{text}: green for {elapsed_s:.0} s")).color(theme::GREEN),
            true => RichText::new(format!("{text}: next")).color(theme::ACCENT),
            false => RichText::new(text).color(theme::MUTED),
        });
    }
}
