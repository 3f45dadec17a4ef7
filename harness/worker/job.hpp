// A job is what a worker does in one fresh fork. Defining a `Job` at namespace scope adds one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/record.hpp"

namespace refrace {

struct Job {
  // `run` returns if it finds nothing. Anything else ends the process through end_job().
  Job(std::string_view name, void (*run)(Record& record));
};

// So that the driver can turn addresses of code into source lines.
void list_modules(Record& record);

// Does the job that the request names, and ends the process.
[[noreturn]] void run_job(Record& record);

// Ends the process at once: after a finding, nothing of the target's can be trusted to shut down.
[[noreturn]] void end_job(Record& record, JobEnd end);
[[noreturn]] void end_job(Record& record, const Verdict& verdict);

// Between executions: ends the job if it has done what it was to, and waits if it has had its turn.
void obey_request(Record& record);

// The .ops texts that the driver gave this worker.
std::vector<std::string> given_programs();

// The conversation with the driver. The process ends if the driver has.
void tell_driver(Signal signal);
void await_from_driver(Signal signal);

}  // namespace refrace
