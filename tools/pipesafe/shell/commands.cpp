#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tools/pipesafe/shell/parser.h"

namespace edgeutils::pipesafe::shell {
namespace {

using namespace std::string_view_literals;

constexpr std::array kClosingKeywords{"then"sv, "else"sv, "elif"sv, "fi"sv,
                                      "do"sv,   "done"sv, "esac"sv, "}"sv};
// Longest first.
constexpr std::array kRedirectOperators{"<<<"sv, "<<-"sv, "&>>"sv, "<<"sv, ">>"sv, "<&"sv,
                                        ">&"sv,  "<>"sv,  ">|"sv,  "&>"sv, "<"sv,  ">"sv};

}  // namespace

Script parse(std::string_view text) {
  Script script;
  try {
    Parser(text, script, {}, 0).parse_all(script.list);
  } catch (const Parser::Failure& failure) {
    script.error = failure.error;
  }
  return script;
}

void Parser::parse_all(List& list) {
  parse_list(list);
  if (at_end()) return;
  const std::string_view rest = text_.substr(at_, 8);
  fail(at_, fmt::format("unexpected '{}'", rest.substr(0, rest.find_first_of(" \t\n"))));
}

bool Parser::at_list_end() {
  skip_lines();
  return at_end() || peek() == ')' || at(";;") || at(";&") ||
         std::any_of(kClosingKeywords.begin(), kClosingKeywords.end(),
                     [&](std::string_view keyword) { return at_keyword(keyword); });
}

void Parser::parse_list(List& list) {
  descend();
  while (!at_list_end()) {
    Pipeline& pipeline = list.emplace_back(parse_pipeline());
    if (take("&&")) {
      pipeline.next = Pipeline::Next::on_success;
    } else if (take("||")) {
      pipeline.next = Pipeline::Next::on_failure;
    } else if (take("&")) {
      pipeline.next = Pipeline::Next::background;
    } else if (at(";;") || at(";&") || (peek() != '\n' && !take(";"))) {
      break;
    }
  }
  --depth_;
}

List Parser::parse_list_until(std::string_view closer, std::size_t opened_at) {
  List list;
  parse_list(list);
  expect(closer, opened_at);
  return list;
}

Pipeline Parser::parse_pipeline() {
  Pipeline pipeline;
  for (;; skip_blanks()) {
    if (take_keyword("!")) {
      pipeline.negated = !pipeline.negated;
    } else if (!take("time -p ") && !take("time ") && !take("coproc ")) {
      break;
    }
  }
  while (true) {
    pipeline.stages.push_back(parse_command());
    skip_blanks();
    if (peek() != '|' || at("||")) break;
    script_->bars.push_back(origin(at_));
    at_ += at("|&") ? 2U : 1U;
    skip_lines();
  }
  pipeline.span = {pipeline.stages.front().span.begin, pipeline.stages.back().span.end};
  return pipeline;
}

Command Parser::parse_command() {
  Command command;
  const std::size_t start = at_;
  command.span.begin = origin(start);
  if (parse_compound(command)) {
    do {
      command.span.end = origin(at_);
      skip_blanks();
    } while (parse_redirect(command));
  } else {
    parse_simple(command);
    if (at_ == start) fail(at_, "a command is missing");
  }
  return command;
}

bool Parser::parse_compound(Command& command) {
  const std::size_t start = at_;
  if (at_arithmetic(at_)) {
    command.kind = Command::Kind::test;
    read_bracketed(command.words.emplace_back(), '(', ')');
  } else if (take("(")) {
    command.kind = Command::Kind::subshell;
    command.blocks.push_back({parse_list_until(")", start)});
  } else if (take_keyword("{")) {
    command.kind = Command::Kind::group;
    command.blocks.push_back({parse_list_until("}", start)});
  } else if (take_keyword("if")) {
    parse_if(command, start);
  } else if (take_keyword("while") || take_keyword("until")) {
    command.kind = Command::Kind::loop;
    command.blocks.push_back({parse_list_until("do", start), true});
    command.blocks.push_back({parse_list_until("done", start)});
  } else if (take_keyword("for") || take_keyword("select")) {
    parse_for(command, start);
  } else if (take_keyword("case")) {
    parse_case(command, start);
  } else if (take_keyword("[[")) {
    parse_double_brackets(command, start);
  } else if (take_keyword("function")) {
    command.words.push_back(require_word("the function's name"));
    skip_blanks();
    if (!take("()")) take("( )");
    parse_function_body(command);
  } else {
    return false;
  }
  return true;
}

void Parser::parse_if(Command& command, std::size_t start) {
  command.kind = Command::Kind::branch;
  do {
    command.blocks.push_back({parse_list_until("then", start), true});
    parse_list(command.blocks.emplace_back().list);
  } while (take_keyword("elif"));
  if (take_keyword("else")) parse_list(command.blocks.emplace_back().list);
  expect("fi", start);
}

void Parser::parse_for(Command& command, std::size_t start) {
  command.kind = Command::Kind::loop;
  skip_blanks();
  if (at("((")) {
    read_bracketed(command.words.emplace_back(), '(', ')');
  } else {
    require_word("the loop's variable");
    skip_lines();
    if (take_keyword("in")) {
      for (skip_blanks(); at_word(); skip_blanks()) command.words.push_back(read_word());
    }
  }
  skip_blanks();
  take(";");
  skip_lines();
  const bool braces = take_keyword("{");
  if (!braces) expect("do", start);
  command.blocks.push_back({parse_list_until(braces ? "}" : "done", start)});
}

void Parser::parse_case(Command& command, std::size_t start) {
  command.kind = Command::Kind::branch;
  command.words.push_back(require_word("the word after 'case'"));
  skip_lines();
  expect("in", start);
  for (skip_lines(); !at_end() && !at_keyword("esac"); skip_lines()) {
    take("(");
    do {
      command.words.push_back(require_word("a pattern"));
      skip_blanks();
    } while (take("|"));
    expect(")", start);
    parse_list(command.blocks.emplace_back().list);
    if (!take(";;&") && !take(";;") && !take(";&")) break;
  }
  expect("esac", start);
}

void Parser::parse_double_brackets(Command& command, std::size_t start) {
  command.kind = Command::Kind::test;
  for (skip_lines(); !at_end() && !at_keyword("]]"); skip_lines()) {
    if (at_word()) {
      command.words.push_back(read_word());
    } else {
      // This is an operator or a part of a regular expression. A # right after it starts no
      // comment.
      at_ += peek(1) == '#' ? 2U : 1U;
    }
  }
  expect("]]", start);
}

void Parser::parse_function_body(Command& command) {
  descend();
  command.kind = Command::Kind::function;
  skip_lines();
  Pipeline body;
  body.span = body.stages.emplace_back(parse_command()).span;
  command.span.end = body.span.end;
  command.blocks.emplace_back().list.push_back(std::move(body));
  --depth_;
}

void Parser::parse_simple(Command& command) {
  while (true) {
    if (!parse_redirect(command)) {
      if (!at_word()) break;
      const std::size_t start = at_;
      Word word = read_word();
      const bool assigns = command.words.empty() && is_assignment(text_.substr(start, at_ - start));
      (assigns ? command.assignments : command.words).push_back(std::move(word));
    }
    command.span.end = origin(at_);
    skip_blanks();
  }
  const std::size_t start = at_;
  if (command.words.size() == 1 && take("(")) {
    skip_blanks();
    expect(")", start);
    parse_function_body(command);
  }
}

bool Parser::parse_redirect(Command& command) {
  const std::size_t start = at_;
  Redirect redirect;
  for (; peek() >= '0' && peek() <= '9' && at_ - start < 4; ++at_) {
    redirect.fd = std::max(redirect.fd, 0) * 10 + (peek() - '0');
  }
  const bool possible = (peek() == '<' || peek() == '>' || peek() == '&') && !at_word();
  const auto* op = std::find_if(kRedirectOperators.begin(), kRedirectOperators.end(),
                                [&](std::string_view token) { return possible && take(token); });
  if (op == kRedirectOperators.end()) {
    at_ = start;
    return false;
  }
  redirect.op = *op;
  redirect.target = require_word(fmt::format("the word after '{}'", *op));
  redirect.span = span_from(start);
  if (*op == "<<" || *op == "<<-") {
    redirect.here_document = script_->here_documents.size();
    script_->here_documents.emplace_back();
    pending_.push_back(
        {*redirect.here_document, redirect.target.text, *op == "<<-", redirect.target.quoted});
  }
  command.redirects.push_back(std::move(redirect));
  return true;
}

}  // namespace edgeutils::pipesafe::shell
