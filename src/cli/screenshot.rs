//! `switchback screenshot`: one fully streamed frame, without a window.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::options::SceneOptions;
use super::output::print_report;
use super::view::{DEFAULT_SIZE, ViewOptions};
use crate::app;
use crate::formats::write_png;

#[derive(Args)]
pub(super) struct Screenshot {
    /// The picture to write
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    /// Draw the interface too
    #[arg(long)]
    ui: bool,
    /// Print the file and its size as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    view: ViewOptions,
}

impl Screenshot {
    pub(super) fn run(self) -> Result<()> {
        let (file, size) = (self.output.display().to_string(), self.view.size.unwrap_or(DEFAULT_SIZE));
        let is_png = self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        ensure!(is_png, "{file}: a screenshot is a PNG, so its name must end in .png");
        let pixels = app::screenshot(self.scene.load()?, &self.view.launch(&self.scene), size, self.ui)?;
        write_png(&self.output, size, &pixels)?;
        if self.json {
            print_report(&serde_json::json!({ "file": file, "width": size[0], "height": size[1] }), true)?;
        }
        Ok(())
    }
}
