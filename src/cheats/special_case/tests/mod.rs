mod cheating;
mod honest;
mod memorised;
mod properties;
mod sample;
