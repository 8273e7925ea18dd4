#include "tests/faults/meddler.hpp"

#include "broker/holds.hpp"

namespace gridq::testing {

People Meddler::draw_people() {
  People people;
  people.users["ann"] = {.share = 1.0 + below(3), .max_cpus = 2.0 + below(3)};
  people.users["bob"] = {.max_gpus = 1};
  return people;
}

JobTerms Meddler::with_user(JobTerms terms) {
  constexpr std::array users{"ann", "bob", "cat"};
  terms.user = users.at(below(3));
  terms.priority = random_.chance(0.2) ? 1 : 0;
  terms.max_running = random_.chance(0.3) ? 1 + below(2) : 0;
  terms.not_before = Duration{random_.chance(0.1) ? random_.exponential(2) : 0};
  return terms;
}

void Meddler::meddle(const std::vector<JobId>& jobs) {
  if (jobs.empty() || !grid_.is_up("broker")) {
    return;
  }
  const double kind = random_.uniform();
  const JobId id = jobs[jobs.size() - 1 - random_.below(std::min<std::size_t>(jobs.size(), 4))];
  const Job* const job = grid_.broker().open_job(id);
  if (kind < 0.03) {
    reload();
  } else if (kind < 0.1) {
    grid_.broker().pause_starts(kind < 0.05);
  } else if (job == nullptr) {
    return;
  } else if (kind < 0.2) {
    hold(id, job->view.terms);
  } else if (kind < 0.35) {
    release(id, job->view.terms);
  } else if (kind < 0.55) {
    edit(job->view);
  }
}

void Meddler::reload_some(const std::map<std::string, Capacity>& resources) {
  for (const auto& [name, capacity] : resources) {
    if (random_.chance(0.03) && grid_.is_up(name)) {
      ++counts_.reloads;
      grid_.reload_resource(name);
    }
  }
}

void Meddler::release_all(const std::vector<JobId>& jobs) {
  grid_.broker().pause_starts(false);
  for (const JobId id : jobs) {
    if (const Job* const job = grid_.broker().open_job(id)) {
      release(id, job->view.terms);
    }
  }
}

void Meddler::revise(JobId job, const JobTerms& terms) {
  grid_.store().revise(job, terms);
  grid_.broker().revise(job, terms);
}

void Meddler::hold(JobId job, JobTerms terms) {
  ++counts_.holds;
  set_held(terms, random_.chance(0.5) ? all_tasks : TaskRange{2, 3}, true);
  revise(job, terms);
  grid_.store().when_durable([this, job, last = terms.tasks.front().last] {
    const Job* const open = grid_.broker().open_job(job);
    for (std::uint32_t task = 1; open != nullptr && task <= last; ++task) {
      if (is_held(open->view.terms, task) && grid_.task(job, task).tries.dispatches == 0) {
        audit_.on_hold({job, task});
      }
    }
  });
}

void Meddler::release(JobId job, JobTerms terms) {
  audit_.on_release(job);
  set_held(terms, all_tasks, false);
  revise(job, terms);
}

void Meddler::edit(const JobView& job) {
  ++counts_.edits;
  JobTerms terms = job.terms;
  const Duration soon = grid_.now() - job.submitted + Duration{random_.exponential(3)};
  terms.deadline = random_.chance(0.7) ? soon : forever;
  terms.priority = static_cast<std::int32_t>(below(3)) - 1;
  terms.max_running = below(3);
  terms.front = random_.chance(0.1);
  if (random_.chance(0.5)) {
    terms.requirements.needs = {1 + below(2), Bytes{250ULL * below(5)}, below(2)};
  }
  revise(job.id, terms);
}

void Meddler::reload() {
  ++counts_.reloads;
  std::vector<JobClass> classes = grid_.settings.classes.all();
  classes.resize(classes.size() - 2);
  std::swap(classes.front(), classes.back());
  classes.front().weight = 1.0 + below(4);
  grid_.settings.classes = Classes{classes};
  grid_.settings.people = draw_people();
  grid_.reload_broker();
}

}  // namespace gridq::testing
