mod cheating;
mod honest;
mod lone;
mod memorised;
mod properties;
mod stand_in;
