-- For `redis_exporter --script`, which otherwise drops the fields of INFO sign. Each name and number that is returned
-- here becomes redis_script_values{key="name"}.
local info = redis.call('INFO', 'sign')
local metrics = {}

local function add(name, value)
  metrics[#metrics + 1] = name
  metrics[#metrics + 1] = value
end

add('sign_loaded', info:find('sign_') and '1' or '0')
add('sign_guard_native_rejects', info:find('sign_guard_native:reject') and '1' or '0')
for name, number in info:gmatch('(sign_[%w_]+):(%d+)\r') do
  add(name, number)
end
return metrics
