//! Draws the plots of docs/validation.md, when `SWITCHBACK_PLOTS` names a folder for them.

use plotters::prelude::*;

pub enum Series {
    /// A published curve or bound.
    Published(&'static str, Vec<(f32, f32)>),
    Measured(&'static str, Vec<(f32, f32)>),
    /// Many small dots.
    Cloud(&'static str, Vec<(f32, f32)>),
}

pub fn plot(file: &str, [x_label, y_label]: [&str; 2], [x_max, y_max]: [f32; 2], series: &[Series]) {
    let Some(folder) = std::env::var_os("SWITCHBACK_PLOTS") else { return };
    let path = std::path::Path::new(&folder).join(format!("{file}.svg"));
    let area = SVGBackend::new(&path, (640, 380)).into_drawing_area();
    area.fill(&WHITE).unwrap();
    let mut chart = ChartBuilder::on(&area)
        .margin(14)
        .x_label_area_size(42)
        .y_label_area_size(58)
        .build_cartesian_2d(0.0..x_max, 0.0..y_max)
        .unwrap();
    let (font, whole) = (("sans-serif", 15), |value: &f32| format!("{value:.0}"));
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(RGBColor(230, 230, 230)).label_style(font).x_labels(8).y_labels(7);
    mesh.x_desc(x_label).y_desc(y_label).x_label_formatter(&whole).y_label_formatter(&whole).draw().unwrap();
    let (orange, blue) = (RGBColor(214, 110, 20), RGBColor(20, 90, 180));
    for one in series {
        let (Series::Published(label, points) | Series::Measured(label, points) | Series::Cloud(label, points)) = one;
        let dots = |size| points.iter().map(move |&point| Circle::new(point, size, blue.filled()));
        let drawn = match one {
            Series::Published(..) => chart.draw_series(LineSeries::new(points.clone(), orange.stroke_width(2))),
            Series::Measured(..) => chart.draw_series(dots(4)),
            Series::Cloud(..) => chart.draw_series(dots(1)),
        };
        let colour = if matches!(one, Series::Published(..)) { orange } else { blue };
        if !label.is_empty() {
            drawn
                .unwrap()
                .label(*label)
                .legend(move |(x, y)| Rectangle::new([(x, y - 3), (x + 12, y + 3)], colour.filled()));
        }
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::LowerRight).label_font(font).background_style(WHITE.mix(0.9)).draw().unwrap();
    area.present().unwrap();
}
