#!lua name=button
-- The Lua baseline for the button, with EARN 7 2 and REWARDS 1:every,7:every,30 written into it. To be quick, it keeps
-- the streak as a counter, and never reads the bitmap. So it is right only for check-ins that come in date order. It
-- takes a date in place of a zone, and checks nothing.

local days_before = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334 }

local function day_number(date)
  local year, month, day = date:match('^(%d+)-(%d+)-(%d+)$')
  month = tonumber(month)
  return year * 365 + math.floor((month > 2 and year or year - 1) / 4) + days_before[month] + day
end

local function grants(streak, date)
  local list = { '1:every@' .. date }
  if streak % 7 == 0 then list[2] = '7:every@' .. date end
  if streak == 30 then list[#list + 1] = '30@' .. date end
  return list
end

redis.register_function('button', function(keys, args)
  local date = args[1]
  local day = day_number(date) - day_number(args[2])
  local added = 1 - redis.call('SETBIT', keys[1], day, '1')
  local state = redis.call('HMGET', keys[2], 'last', 'streak', 'stock')
  local missed, streak, stock = day - state[1] - 1, tonumber(state[2]), tonumber(state[3])
  if added == 0 then
    return { 'added', 0, 'day', date, 'streak', streak, 'freezes', stock, 'rewards', {},
      'earlier_rewards', grants(streak, date) }
  end
  local frozen = math.min(missed, stock)
  if frozen > 0 then redis.call('HSET', keys[2], 'frozen:' .. state[1], frozen) end
  streak, stock = frozen < missed and 1 or streak + 1, stock - frozen
  if streak % 7 == 0 and stock < 2 then stock = stock + 1 end
  redis.call('HSET', keys[2], 'last', day, 'streak', streak, 'stock', stock)
  return { 'added', 1, 'day', date, 'streak', streak, 'freezes', stock, 'rewards', grants(streak, date),
    'earlier_rewards', {} }
end)
