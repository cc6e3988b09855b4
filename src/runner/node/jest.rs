//! Jest, also as the tools that bring their own start it.

use super::Framework;

pub const JEST: Framework = Framework {
    name: "Jest",
    packages: &["jest", "jest-cli", "react-scripts", "tsdx", "@vue/cli-plugin-unit-jest"],
    default_command: "jest",
    reporter: ("jest.cjs", include_str!("hooks/jest.cjs")),
    position_in: |step| step.position(if step.calls("react-scripts", "test") { &["react-scripts"] } else { &["jest"] }),
    narrow: |step, _| Some(step),
};
