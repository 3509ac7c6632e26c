// What a student is told on getting an exercise, and on handing it in.
#include <fmt/core.h>

#include "shared/support/text.h"
#include "tools/compare/buffer_comparison.h"
#include "tools/learn/grading.h"
#include "tools/terminal/lesson_views.h"
#include "tools/terminal/terminal.h"
#include "tools/terminal/text_writer.h"
#include "tools/terminal/views.h"

namespace warpsim::terminal {
namespace {

using learn::Grade;

constexpr size_t kCommandIndent = 4;

void put_command(TextWriter& out, const std::string& introduction, const std::string& command) {
  out.blank_line();
  out.paragraph(0, introduction);
  out.line(kCommandIndent, {{command, TextStyle::Bold}});
}

std::string mistake_text(const compare::BufferComparison& row) {
  const BufferRecord& buffer = *row.buffer;
  if (!row.differences) {
    return fmt::format("The results belong in a buffer named {}, with {}. Is it still so in {}?",
                       buffer.name, counted(buffer.count, "element"), learn::kExerciseLaunch);
  }
  // The first difference could be one of rounding only.
  const compare::NumberDifference& worst = row.differences->farthest;
  return fmt::format(
      "In {}, {} of {} {}. {}[{}] is {}, and should be {}.", buffer.name,
      with_separators(row.differences->numbers), counted(buffer.count * buffer.width, "number"),
      row.differences->numbers == 1 ? "differs" : "differ", buffer.name, worst.index / buffer.width,
      element_text(buffer.type, worst.right_bits), element_text(buffer.type, worst.left_bits));
}

std::string mistake_text(const learn::WrongLine& line) {
  const auto quoted = [](const std::optional<std::string>& text) {
    return text ? fmt::format("\"{}\"", *text) : "absent";
  };
  return fmt::format("Line {} of the output is {}, and should be {}.", line.number,
                     quoted(line.found), quoted(line.expected));
}

void put_faults(TextWriter& out, const learn::Trial& attempt) {
  const Profile& profile = attempt.profile;
  put_diagnostics(out, profile.findings, profile);
  put_diagnostics(out, profile.failures, profile);
  if (attempt.status != 0 && profile.findings.empty() && profile.failures.empty()) {
    out.paragraph(kIndent, fmt::format("The program ended with status {}.", attempt.status));
  }
}

void put_mistakes(TextWriter& out, const learn::Trial& attempt, const learn::Trial& reference,
                  const std::string& file) {
  if (const std::optional<learn::WrongLine> line = learn::wrong_line(attempt, reference)) {
    out.paragraph(kIndent, mistake_text(*line));
    return;
  }
  for (const compare::BufferComparison& row : learn::wrong_buffers(attempt, reference)) {
    out.paragraph(kIndent, mistake_text(row));
  }
  put_command(out, "To see what each lane of a warp loads and stores:",
              fmt::format("warpsim trace {} --values", file));
}

void put_hints(TextWriter& out, const learn::Lesson& lesson) {
  for (const learn::Passage& passage : lesson.passages) {
    if (passage.kind == learn::PassageKind::Hint) {
      out.blank_line();
      out.paragraph(0, kIndent, {{"Hint: ", TextStyle::Bold}, {passage.text}});
    }
  }
}

}  // namespace

std::string render_handout(const learn::Lesson& lesson, const learn::Handout& handout,
                           const std::string& folder, const TerminalInfo& terminal) {
  TextWriter out(terminal);
  out.paragraph(0, handout.copied.empty()
                       ? fmt::format("{} has all the files already.", folder)
                       : fmt::format("Copied {} to {}.", listed(handout.copied, "and"), folder));
  if (!handout.kept.empty()) {
    out.paragraph(0, fmt::format("Kept your own {}. For a fresh copy, name another folder.",
                                 listed(handout.kept, "and")));
  }
  if (lesson.has_exercise()) {
    put_command(out,
                fmt::format("Your task is at the top of {}/{}. To have your solution judged:",
                            folder, lesson.exercise_source()),
                fmt::format("{} --check {}", command_for(lesson), shell_word(folder)));
  }
  return out.text();
}

std::string render_grade(const learn::Lesson& lesson, const learn::Trial& attempt,
                         const learn::Trial& reference, const std::string& folder,
                         const TerminalInfo& terminal) {
  const std::string file = shell_word(fmt::format("{}/{}", folder, lesson.exercise_file()));
  TextWriter out(terminal);
  put_basis_notes(out, attempt.profile);
  switch (learn::grade_of(attempt, reference)) {
    case Grade::Solved:
      out.paragraph(0, 0, {{"Solved. ", TextStyle::Bold}, {"The results are right. Well done!"}});
      put_budgets(out, attempt.profile);
      put_command(out, "To compare it with ours:",
                  fmt::format("{} --copy {} --solution", command_for(lesson), shell_word(folder)));
      return out.text();
    case Grade::Faulty:
      out.paragraph(0, 0, {{"Not yet. ", TextStyle::Warning}, {"Something went wrong as it ran."}});
      put_faults(out, attempt);
      break;
    case Grade::Wrong:
      out.paragraph(0, 0, {{"Not yet. ", TextStyle::Warning}, {"Get the results right first."}});
      put_mistakes(out, attempt, reference, file);
      break;
    case Grade::OverBudget:
      out.paragraph(
          0, 0,
          {{"Not yet. ", TextStyle::Warning}, {"The results are right, but they cost too much."}});
      put_budgets(out, attempt.profile);
      put_command(out, "To see where the cost comes from:", "warpsim run " + file);
      break;
  }
  put_hints(out, lesson);
  return out.text();
}

}  // namespace warpsim::terminal
