// The plug-in host's side of the interface.
#pragma once

#include <cstddef>
#include <cstdint>

namespace host {

struct Block {
    float *samples; // interleaved, in device memory
    int frames, channels;
};

struct Parameter {
    const char *name;
    float (*to_plain)(float normalized);
};

// Faders run from -60 dB to +12 dB.
float fader_to_gain(float normalized);
double fader_to_gain(double normalized);

float knob_to_hertz(float normalized);
float knob_to_seconds(float normalized);

void register_parameter(uint32_t plugin, Parameter parameter);
void report_error(uint32_t plugin, const char *message);

} // namespace host
