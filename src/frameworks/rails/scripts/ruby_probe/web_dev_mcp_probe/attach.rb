# Loading this puts the probe in. A part that does not fit this app's gems leaves the others at work.
require "json"
%w[channel story stacks values errors catches stepping serving sql refusals losses parameters mocks outgoing logs announced].each do |part|
  require_relative part
end

module WebDevMcpProbe
  {
    Errors => "exceptions",
    Catches => "errors that the code rescues",
    Sql => "SQL",
    Refusals => "refused requests",
    Losses => "values that are not saved",
    Parameters => "unpermitted parameters",
    Outgoing => "outgoing calls",
    Logs => "log lines",
    Announced => "jobs and mail"
  }.each do |part, subject|
    part.install
  rescue StandardError, ScriptError
    Story.unobserved(subject)
  end
  Channel.write(time: Story.now)
end
